=== no entry
float4 Main() : COLOR { return 0; }
=== an entry with no body
float4 main() : COLOR;
=== no semantic
float4 main(float2 uv) : COLOR { return 0; }
=== no colour
float main() : DEPTH { return 0; }
=== two colours
float4 main(out float4 other : SV_Target0) : COLOR { return other = 0; }
=== an input that nothing supplies
float4 main(float3 normal : NORMAL) : COLOR { return normal.x; }
=== an empty technique
technique { }
=== a pass with no pixel shader
technique { pass { } }
=== blending
float4 F() : COLOR { return 0; }
technique { pass { AlphaBlendEnable = true; SrcBlend = BlendFactor; PixelShader = compile ps_3_0 F(); } }
=== one target twice
texture t;
float4 F() : COLOR { return 0; }
technique { pass < string target = "t, t"; > { PixelShader = F; } pass { PixelShader = F; } }
=== mipmaps of a cube
TextureCube sky < int levels = 0; >;
sampler state;
float4 main(float2 uv : TEXCOORD) : COLOR { return sky.Sample(state, uv.xyy); }
=== a vertex shader with no position
float2 V(float2 uv : TEXCOORD) : TEXCOORD { return uv; }
float4 F() : COLOR { return 0; }
technique { pass { VertexShader = compile vs_3_0 V(); PixelShader = compile ps_3_0 F(); } }
=== a misspelt target
texture blurred;
float4 F() : COLOR { return 0; }
technique { pass < string target = "blured"; > { PixelShader = compile ps_3_0 F(); } }
=== no pass draws the output
texture blurred;
float4 F() : COLOR { return 0; }
technique { pass < string target = "blurred"; > { PixelShader = compile ps_3_0 F(); } }
=== passes with no effect
float4 F() : COLOR { return 0; }
float4 G() : COLOR1 { return 0; }
technique {
    pass { PixelShader = compile ps_3_0 F(); }
    pass { PixelShader = compile ps_3_0 G(); }
    pass { PixelShader = compile ps_3_0 F(); }
}
=== a size of three numbers
float4 F() : COLOR { return 0; }
technique { pass < float3 size = {1, 2, 3}; > { PixelShader = compile ps_3_0 F(); } }
=== an unknown format
texture middle < string format = "rgb565"; >;
float4 main() : COLOR { return 0; }
=== an unknown history
texture earlier < string previous = "frame"; >;
float4 main() : COLOR { return 0; }
=== a buffer with no length
RWBuffer<uint> counts;
float4 main() : COLOR { return counts[0]; }
=== a buffer that is read while it counts
RWBuffer<uint> counts < int size = 1; >;
float4 main() : COLOR { InterlockedAdd(counts[0], 1); return counts[0]; }
=== a WPF default that means nothing
/// <defaultValue>sort of blue</defaultValue>
float4 tint : register(c0);
float4 main() : COLOR { return tint; }
=== GLSL in OBS
float4 mainImage(VertData v) : TARGET { return fract(v.uv.x); }
=== states of a pass
texture picture;
float4 F() : COLOR { return picture.mips[0][int2(0, 0)]; }
technique { pass { ColorWriteEnable = RED; Texture[0] = <picture>; PixelShader = compile ps_3_0 F(); } }
=== a shader in a variable
pixelshader compiled = compile ps_2_0 F();
