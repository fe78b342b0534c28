// Replaces each colour with its luma.

sampler src;

float3 weights < string label = "Weights of red, green and blue (BT.709)"; > = {0.2126, 0.7152, 0.0722};

// A result without a fourth component leaves the picture's alpha as it is.
float3 main(float2 uv : TEXCOORD0) : COLOR {
    return dot(tex2D(src, uv).rgb, weights);
}
