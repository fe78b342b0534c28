// Gives --report the mean, the minimum and the maximum of each channel, and changes nothing.

sampler src;

texture mean < string reduce = "mean"; >;
texture minimum < string reduce = "min"; >;
texture maximum < string reduce = "max"; >;

float4 Copy(float2 uv : TEXCOORD0) : COLOR { return tex2D(src, uv); }

technique {
    pass < string target = "mean"; > { PixelShader = compile ps_3_0 Copy(); }
    pass < string target = "minimum"; > { PixelShader = compile ps_3_0 Copy(); }
    pass < string target = "maximum"; > { PixelShader = compile ps_3_0 Copy(); }
    pass { PixelShader = compile ps_3_0 Copy(); }
}
