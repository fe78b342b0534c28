// Copies the picture. Useful for converting between formats, and as a file to start from.

sampler src;

float4 main(float2 uv : TEXCOORD0) : COLOR {
    return tex2D(src, uv);
}
