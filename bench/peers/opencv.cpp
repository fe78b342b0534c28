#include <opencv2/imgproc.hpp>

#include "work.h"

namespace shd::bench {
namespace {

cv::Mat matrix_around(const ImageView& view, int plane = 0) {
    const bool is_rgba = view.shape.format == Format::Rgba;
    return {view.shape.rows(plane), static_cast<int>(view.shape.row_bytes(plane)) / (is_rgba ? 4 : 1),
            is_rgba ? CV_8UC4 : CV_8UC1, const_cast<std::byte*>(view.planes[plane].data)};
}

Runner prepare(const Frames& frames) {
    cv::setNumThreads(1);
    if (frames.is_held_to_avx2 && cv::checkHardwareSupport(CV_CPU_AVX512_SKX))
        throw std::runtime_error("OpenCV is not held to AVX2");
    const cv::Mat in = matrix_around(frames.in);
    const cv::Mat out = matrix_around(frames.out);
    switch (frames.kind) {
    case Kind::Gray:
        return [=, gray = cv::Mat(height, width, CV_8UC1)] {
            cv::cvtColor(in, gray, cv::COLOR_RGBA2GRAY);
            cv::cvtColor(gray, out, cv::COLOR_GRAY2RGBA);
        };
    case Kind::Gamma: {
        cv::Mat_<uint8_t> table(1, 256);  // opaque alpha stays as it is
        for (int n = 0; n < 256; ++n) table(n) = cv::saturate_cast<uint8_t>(255 * std::pow(n / 255.0, gamma_exponent));
        return [=] { cv::LUT(in, table, out); };
    }
    case Kind::Sharpen:
        return [=] {
            cv::filter2D(in, out, -1, cv::Matx33f(0, -1, 0, -1, 5, -1, 0, -1, 0), {-1, -1}, 0, cv::BORDER_REPLICATE);
        };
    case Kind::Upscale: return [=] { cv::resize(in, out, out.size()); };
    case Kind::Rotate: {
        const cv::Mat turn = cv::getRotationMatrix2D({width / 2.0F - 0.5F, height / 2.0F - 0.5F}, -10, 1);
        return [=] { cv::warpAffine(in, out, turn, out.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE); };
    }
    case Kind::Transpose:
        return [=] {
            for (int n = 0; n < frames.in.shape.plane_count(); ++n)
                cv::transpose(matrix_around(frames.in, n), matrix_around(frames.out, n));
        };
    case Kind::Blur:
        if (frames.in.shape.plane_count() > 1) return {};
        return [=] { cv::GaussianBlur(in, out, {}, frames.sigma, 0, cv::BORDER_REPLICATE); };
    case Kind::Histeq: return [=] { cv::equalizeHist(in, out); };
    default: return {};
    }
}

const Peer peer("OpenCV", prepare);

}  // namespace
}  // namespace shd::bench
