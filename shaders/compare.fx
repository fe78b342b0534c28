// Gives --report the PSNR against the clip `other`, and changes nothing.

sampler src;
sampler other;

// The channels are Y, Cb and Cr if the input is YUV, and otherwise red, green and blue. Errors are in its codes.
Texture2D<float3> mse < string reduce = "mean"; >;
Texture2D<float3> channel_psnr < string reduce = "mean"; >;
Texture2D<float> psnr < string reduce = "mean"; >;

// The rounding keeps equal samples from differing by the last bit of a float.
float3 SquaredError(float2 uv : TEXCOORD0) : COLOR {
    float3 error = round((tex2D(src, uv) - tex2D(other, uv)).rgb * shd_levels.z * 16) / 16;
    return error * error;
}

float3 decibels(float3 error) { return 10 * log10(shd_levels.z * shd_levels.z / error); }

float3 OfChannels() : COLOR { return decibels(mse[int2(0, 0)]); }

// Each sample counts once, so subsampled chroma counts less.
float3 OfAll() : COLOR {
    float3 samples = float3(shd_subsampling.x * shd_subsampling.y, 1, 1);
    return decibels(dot(mse[int2(0, 0)], samples) / dot(samples, 1));
}

float4 Copy(float2 uv : TEXCOORD0) : COLOR { return tex2D(src, uv); }

technique {
    pass < string target = "mse"; > { PixelShader = compile ps_3_0 SquaredError(); }
    pass < string target = "channel_psnr"; int size = 1; > { PixelShader = compile ps_3_0 OfChannels(); }
    pass < string target = "psnr"; int size = 1; > { PixelShader = compile ps_3_0 OfAll(); }
    pass < string space = "stored"; string chroma = "nearest"; > { PixelShader = compile ps_3_0 Copy(); }
}
