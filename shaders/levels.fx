// Sets the black point, the white point and the gamma.

sampler src;

float3 black < string label = "Input that becomes the darkest"; float min = 0; float max = 1; > = 0;
float3 white < string label = "Input that becomes the brightest"; float min = 0; float max = 1; > = 1;
float3 gamma < string label = "Above 1 brightens the middle"; float min = 0.1; float max = 10; > = 1;
float3 out_black < string label = "The darkest output"; float min = 0; float max = 1; > = 0;
float3 out_white < string label = "The brightest output"; float min = 0; float max = 1; > = 1;

float3 main(float2 uv : TEXCOORD0) : COLOR {
    float3 level = saturate((tex2D(src, uv).rgb - black) / (white - black));
    if (any(gamma != 1)) level = pow(level, 1 / (gamma > 0 ? gamma : 0.1));
    return lerp(out_black, out_white, level);
}
