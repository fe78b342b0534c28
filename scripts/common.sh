# shellcheck shell=bash
# What the scripts share. All their own output goes to standard error, since shdc may write to a pipe.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# What shdc cannot do without, and then all that it can use.
core_packages=(libasmjit-dev libfmt-dev libtbb-dev opencl-c-headers libcli11-dev libstb-dev nlohmann-json3-dev
    libdeflate-dev libexiv2-dev liblcms2-dev)
build_packages=(g++ cmake make pkg-config "${core_packages[@]}" libvips-dev libtiff-dev libwebp-dev libcgif-dev
    libimagequant-dev libavif-dev libopenexr-dev libavformat-dev libavcodec-dev libavfilter-dev libswscale-dev
    libheif-dev frei0r-plugins-dev libcpp-httplib-dev libjs-codemirror)

# shellcheck disable=SC2034
peer_packages=(libhalide14-0-dev libyuv-dev libopencv-imgproc-dev libosmesa6-dev libzimg-dev ocl-icd-opencl-dev)

# The one peer that Debian lacks.
need_vapoursynth() {
    if [[ -d $root/build/vapoursynth ]] || ! command -v micromamba >/dev/null; then return; fi
    micromamba create --yes --quiet --prefix "$root/build/vapoursynth" --override-channels --channel conda-forge \
        vapoursynth >&2
}

# A cross compiler, and AArch64's builds of our libraries. They are only unpacked, so the system stays as it is.
need_arm64() {
    need "${build_packages[@]}" catch2 g++-aarch64-linux-gnu qemu-user python3-pytest python3-numpy python3-pil ffmpeg
    local system=$root/build-arm64/root package
    [[ ! -f $system/complete ]] || return 0
    mkdir -p "$system"/apt/{lists,archives}/partial
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1
        -o Dir::State::status=/dev/null -o "Dir::State::lists=$system/apt/lists" -o "Dir::Cache=$system/apt")
    "${apt[@]}" update >&2
    "${apt[@]}" install -y --download-only --no-install-recommends "${core_packages[@]}" catch2 libyuv-dev libc6-dev >&2
    for package in "$system"/apt/archives/*.deb; do dpkg-deb -x "$package" "$system"; done
    [[ -e $system/lib ]] || ln -s usr/lib "$system/lib"
    touch "$system/complete"
}

as_root=()
((EUID == 0)) || as_root=(sudo)

# Ends a test that cannot run here.
skip() {
    echo "skipped: $1" >&2
    exit 0
}

# Installs those of the named Debian packages that are missing.
need() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here. If the build fails, install what Debian calls: $*" >&2
        return
    fi
    local installed package missing=()
    installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
    for package; do
        grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq >&2 </dev/null
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        "${missing[@]}" >&2 </dev/null
}

# build FOLDER TARGET [CMAKE OPTION...] names each part that it compiles, and shows the whole log only if it fails.
build() {
    local folder=$root/$1 target=$2
    shift 2
    mkdir -p "$folder"
    [[ -x $folder/bin/shdc ]] || echo "Building in $folder; this takes a few minutes" >&2
    if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi
    (
        flock 9 # several shdc in one pipeline must not build at once
        if (($#)) || [[ ! -x $folder/bin/shdc ]]; then cmake -S "$root" -B "$folder" "$@" || exit; fi
        cmake --build "$folder" --target "$target" --parallel "$(nproc)"
    ) 9>"$folder/lock" 2>&1 </dev/null | tee "$folder/log" |
        sed -un 's|^\(\[ *[0-9]*%\]\) Building .*CMakeFiles/\([^/]*\)\.dir/.*|\1 \2|p' >&2 || {
        cat "$folder/log" >&2
        return 1
    }
}
