// Refines the alpha that a key has left: cuts away all outside a rectangle, then shrinks and softens the rest.

sampler src;

int4 keep < string label = "Left, top, width and height of what may stay; a side of 0 has no end"; int min = 0; int max = 4096; >;
int choke < string label = "Pixels to take off the edge"; int min = 0; int max = 20; > = 1;
int feather < string label = "Pixels on each side over which the edge fades"; int min = 0; int max = 20; > = 1;

texture narrower, smaller, softer;
sampler of_narrower = sampler_state { Texture = <narrower>; };
sampler of_smaller = sampler_state { Texture = <smaller>; };
sampler of_softer = sampler_state { Texture = <softer>; };

// Shrinking by the feather too keeps the fade within the old edge, so no colour that the key removed comes back.
static const int softness = clamp(feather, 0, 1000), reach = clamp(choke, 0, 1000) + softness;

float4 Shrink(float2 uv : TEXCOORD0, float2 xy : VPOS, uniform sampler from, uniform int axis) : COLOR {
    float least = 1;
    for (int n = -reach; n <= reach; ++n) {
        int within = clamp(floor(xy[axis]) + n, 0, shd_size[axis] - 1) - keep[axis];
        bool is_kept = within >= 0 && (keep[axis + 2] <= 0 || within < keep[axis + 2]);
        least = min(least, is_kept ? tex2D(from, uv + n * float2(1 - axis, axis) * shd_size.zw).a : 0);
    }
    return float4(0, 0, 0, least);
}

float4 Soften(float2 uv : TEXCOORD0, uniform sampler from, uniform int axis) : COLOR {
    float sum = 0;
    for (int n = -softness; n <= softness; ++n)
        sum += (softness + 1 - abs(n)) * tex2D(from, uv + n * float2(1 - axis, axis) * shd_size.zw).a;
    return float4(tex2D(src, uv).rgb, sum / ((softness + 1) * (softness + 1)));
}

technique {
    pass < string target = "narrower"; > { PixelShader = compile ps_3_0 Shrink(src, 0); }
    pass < string target = "smaller"; > { PixelShader = compile ps_3_0 Shrink(of_narrower, 1); }
    pass < string target = "softer"; > { PixelShader = compile ps_3_0 Soften(of_smaller, 0); }
    pass { PixelShader = compile ps_3_0 Soften(of_softer, 1); }
}
