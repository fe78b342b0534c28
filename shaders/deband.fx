// Smooths the steps of a gradient that had too few bits, and dithers so that they do not come back.

sampler src = sampler_state { Filter = Point; };

float radius < string label = "How far to look, in pixels"; float min = 0; float max = 64; > = 16;
float threshold < string label = "Largest step that is a band"; float min = 0; float max = 0.1; > = 0.01;
float dither < string label = "Noise, in steps of 8 bits"; float min = 0; float max = 4; > = 1;

// Three numbers from -1/2 to 1/2 for each pixel. Whole numbers give every machine the same ones.
float3 random_at(uint2 pixel) {
    uint bits = pixel.x * 0x9E3779B1 + pixel.y * 0x85EBCA77;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6D;
    bits = (bits ^ bits >> 13) * 0x297A2D39;
    return ((uint3(bits >> 22, bits >> 12, bits >> 2) & 1023) + 0.5) / 1024 - 0.5;
}

float3 Deband(float2 uv : TEXCOORD0, float2 xy : VPOS) : COLOR {
    float4 centre = tex2D(src, uv);
    float3 random = random_at(xy);
    float2 way = 2 * radius * random.xy;
    // Four pixels in a cross around this one. If any is unlike it, this is detail and no band.
    float3 sum = 0;
    float4 largest = 0;
    for (int n = 0; n < 4; ++n) {
        float4 pixel = tex2D(src, uv + round(way * shd_plane_scale) * shd_size.zw);
        sum += pixel.rgb;
        largest = max(largest, abs(pixel - centre));
        way = float2(-way.y, way.x);
    }
    return all(largest < threshold) ? sum / 4 + dither * random.z / 255 : centre.rgb;
}

technique { pass < string space = "any"; > { PixelShader = compile ps_3_0 Deband(); } }
