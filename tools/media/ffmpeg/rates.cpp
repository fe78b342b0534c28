#include "media/ffmpeg/rates.h"

#include <cmath>

#include "media/ffmpeg/containers.h"
#include "media/ffmpeg/versions.h"

namespace shd::media::av {
namespace {

constexpr auto television_rates = std::to_array<AVRational>(
    {{25, 1}, {24, 1}, {24000, 1001}, {30, 1}, {30000, 1001}, {50, 1}, {60000, 1001}, {60, 1}});

bool allows_rate(const AVOutputFormat& container, const AVCodec& codec, AVRational rate) {
    const auto is_it = [&](AVRational each) { return av_cmp_q(each, rate) == 0; };
    if (std::any_of(television_rates.begin(), television_rates.end(), is_it)) return true;
    // MPEG-1's encoder lists more, and then refuses them.
    if (codec.id == AV_CODEC_ID_MPEG1VIDEO) return false;
    if (is_one_of(container, {"mxf"}) && !is_it({48, 1}) && !is_it({100, 1}) && !is_it({120, 1})) return false;
    const AVRational* each = abilities_of(codec).frame_rates;
    while (each != nullptr && each->num != 0 && !is_it(*each)) ++each;
    return each == nullptr || each->num != 0;
}

/// In seconds, in order. Empty unless the frames can come faster than their rate says.
std::vector<double> frame_times(const Stream& source, const Demuxer* input) {
    std::vector<double> times;
    if (input == nullptr || av_cmp_q(rational(source.tick), rational(source.rate.inverse())) == 0) return times;
    const AVStream& video = input->video();
    input->scan([&](const AVPacket& packet) {
        if (packet.stream_index == video.index && packet.pts != AV_NOPTS_VALUE &&
            (packet.flags & AV_PKT_FLAG_DISCARD) == 0)
            times.push_back(seconds(packet.pts, video.time_base));
    });
    std::sort(times.begin(), times.end());
    return times;
}

bool has_place_for_each(const std::vector<double>& times, double rate) {
    double place = -1;
    for (const double time : times) {
        place = std::max(std::round((time - times.front()) * rate), place + 1);
        if (std::fabs(times.front() + place / rate - time) > unnoticed_shift) return false;
    }
    return true;
}

}  // namespace

bool counts_frames(const AVOutputFormat& container, const AVCodec& codec) {
    return !keeps_timestamps(container) || abilities_of(codec).frame_rates != nullptr || codec.id == AV_CODEC_ID_MPEG4;
}

AVRational fixed_rate(const AVOutputFormat& container, const AVCodec& codec, const Stream& source,
                      const Demuxer* input) {
    constexpr double highest_multiple = 240;  // frames a second
    const AVRational own = rational(source.rate);
    const std::vector<double> times = frame_times(source, input);
    const bool is_steady = has_place_for_each(times, av_q2d(own));
    // Multiples of a steady rate come first, since they repeat every frame equally.
    std::vector<AVRational> rates{own};
    for (int n = 2; n * av_q2d(own) <= highest_multiple && n <= highest_multiple; ++n)
        rates.push_back(av_mul_q(own, {n, 1}));
    const auto is_above_television = [](AVRational rate) { return av_cmp_q(rate, television_rates.back()) > 0; };
    rates.insert(is_steady ? std::find_if(rates.begin() + 1, rates.end(), is_above_television) : rates.begin(),
                 television_rates.begin(), television_rates.end());
    std::erase_if(rates, [&](AVRational rate) { return !allows_rate(container, codec, rate); });

    for (const AVRational rate : rates)
        if (av_cmp_q(rate, own) >= 0 && has_place_for_each(times, av_q2d(rate))) return rate;
    return *std::max_element(rates.begin(), rates.end(), [](AVRational a, AVRational b) { return av_cmp_q(a, b) < 0; });
}

}  // namespace shd::media::av
