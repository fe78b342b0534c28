// What ReShade's effects expect of this header, for those that come without it.
#pragma once
#ifndef __RESHADE__
#error this header is for --host reshade
#endif

// How to read the depth buffer.
#ifndef RESHADE_DEPTH_INPUT_IS_UPSIDE_DOWN
#define RESHADE_DEPTH_INPUT_IS_UPSIDE_DOWN 0
#endif
#ifndef RESHADE_DEPTH_INPUT_IS_REVERSED
#define RESHADE_DEPTH_INPUT_IS_REVERSED 1
#endif
#ifndef RESHADE_DEPTH_INPUT_IS_LOGARITHMIC
#define RESHADE_DEPTH_INPUT_IS_LOGARITHMIC 0
#endif
#ifndef RESHADE_DEPTH_MULTIPLIER
#define RESHADE_DEPTH_MULTIPLIER 1
#endif
#ifndef RESHADE_DEPTH_LINEARIZATION_FAR_PLANE
#define RESHADE_DEPTH_LINEARIZATION_FAR_PLANE 1000.0
#endif
#ifndef RESHADE_DEPTH_INPUT_X_SCALE
#define RESHADE_DEPTH_INPUT_X_SCALE 1
#endif
#ifndef RESHADE_DEPTH_INPUT_Y_SCALE
#define RESHADE_DEPTH_INPUT_Y_SCALE 1
#endif
#ifndef RESHADE_DEPTH_INPUT_X_OFFSET
#define RESHADE_DEPTH_INPUT_X_OFFSET 0
#endif
#ifndef RESHADE_DEPTH_INPUT_Y_OFFSET
#define RESHADE_DEPTH_INPUT_Y_OFFSET 0
#endif
#ifndef RESHADE_DEPTH_INPUT_X_PIXEL_OFFSET
#define RESHADE_DEPTH_INPUT_X_PIXEL_OFFSET 0
#endif
#ifndef RESHADE_DEPTH_INPUT_Y_PIXEL_OFFSET
#define RESHADE_DEPTH_INPUT_Y_PIXEL_OFFSET 0
#endif

#define BUFFER_SCREEN_SIZE float2(BUFFER_WIDTH, BUFFER_HEIGHT)
#define BUFFER_PIXEL_SIZE float2(BUFFER_RCP_WIDTH, BUFFER_RCP_HEIGHT)
#define BUFFER_ASPECT_RATIO (BUFFER_WIDTH * BUFFER_RCP_HEIGHT)

namespace ReShade {

static const float2 ScreenSize = BUFFER_SCREEN_SIZE, PixelSize = BUFFER_PIXEL_SIZE;
static const float AspectRatio = BUFFER_ASPECT_RATIO;

texture BackBufferTex : COLOR, DepthBufferTex : DEPTH;
sampler BackBuffer { Texture = BackBufferTex; }, DepthBuffer { Texture = DepthBufferTex; };

// The distance, as a part of that to the far plane.
float GetLinearizedDepth(float2 uv) {
    float2 in_pixels = float2(RESHADE_DEPTH_INPUT_X_PIXEL_OFFSET, RESHADE_DEPTH_INPUT_Y_PIXEL_OFFSET);
    float2 in_halves = float2(RESHADE_DEPTH_INPUT_X_OFFSET, RESHADE_DEPTH_INPUT_Y_OFFSET);
    float2 shift = float2(-1, 1) * (in_pixels != 0 ? in_pixels * BUFFER_PIXEL_SIZE : in_halves / 2);
    if (RESHADE_DEPTH_INPUT_IS_UPSIDE_DOWN) uv.y = 1 - uv.y;
    uv = uv / float2(RESHADE_DEPTH_INPUT_X_SCALE, RESHADE_DEPTH_INPUT_Y_SCALE) + shift;

    float z = RESHADE_DEPTH_MULTIPLIER * tex2D(DepthBuffer, uv).r;
    if (RESHADE_DEPTH_INPUT_IS_LOGARITHMIC) z = 100 * (pow(1.01, z) - 1);
    if (RESHADE_DEPTH_INPUT_IS_REVERSED) z = 1 - z;
    return z / lerp(RESHADE_DEPTH_LINEARIZATION_FAR_PLANE, 1, z);
}

}  // namespace ReShade

// One triangle that is twice as wide and as high as the frame.
void PostProcessVS(uint vertex : SV_VertexID, out float4 place : SV_Position, out float2 uv : TEXCOORD) {
    uv = 2 * (vertex == uint2(2, 1));
    place = float4(2 * uv.x - 1, 1 - 2 * uv.y, 0, 1);
}
