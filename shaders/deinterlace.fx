// Makes interlaced video progressive, with a frame for each frame or for each field.

Texture2D picture;
Texture2D before < string previous = "input"; >;
Texture2D after < string next = "input"; >;
Texture2D after_if_any < string next = "input"; bool optional = true; >;
SamplerState nearest { Filter = Point; };

int rate < string choices = "frame, field"; >;

// With no other frame, nothing can be known to stand still.
bool is_only_frame() {
    int2 size;
    after_if_any.GetDimensions(size.x, size.y);
    return size.x == 0 && shd_frame <= rate;
}

// A row that would lie outside is mirrored, which keeps it in its field.
float4 row(Texture2D frame, float2 at, int down) {
    float last = shd_input_size.y - 1;
    float y = last - abs(last - abs(floor(at.y) + down));
    return frame.Sample(nearest, float2(at.x, y + 0.5) / shd_input_size.xy);
}

// A row that the field lacks. `earlier` and `later` are the frames that have it, a field before and a field after.
float4 fill(Texture2D earlier, Texture2D later, float2 at) {
    float4 above = row(picture, at, -1), below = row(picture, at, 1);
    float4 change = abs(row(earlier, at, 0) - row(later, at, 0));
    float4 motion = max(change, max(abs(row(before, at, -1) - above) + abs(row(before, at, 1) - below),
                                    abs(row(after, at, -1) - above) + abs(row(after, at, 1) - below)));

    // Where weaving would make a comb, something has moved by at least the depth of its teeth.
    float4 woven = (row(earlier, at, 0) + row(later, at, 0)) / 2;
    float4 step_above = (row(earlier, at, -2) + row(later, at, -2)) / 2 - above;
    float4 step_below = (row(earlier, at, 2) + row(later, at, 2)) / 2 - below;
    float4 bright_teeth = min(woven - max(above, below), max(step_above, step_below));
    float4 dark_teeth = max(woven - min(above, below), min(step_above, step_below));  // negative
    float4 leeway = motion > 0 ? max(motion / 2, max(bright_teeth, -dark_teeth)) : 0;

    // The field gives the coarse shape, and its neighbours in time the fine detail, as far as they agree.
    float4 inner = above + below, outer = row(picture, at, -3) + row(picture, at, 3);
    float4 detail = 0.16 * (2 * woven - inner - step_above - step_below) - 0.075 * (inner - outer);
    float4 guess = 0.6 * inner - 0.1 * outer + (abs(above - below) > change ? detail : 0);
    return float4(clamp(guess, woven - leeway, woven + leeway).rgb, motion.a > 0 ? inner.a / 2 : woven.a);
}

// Video that says it is progressive is taken as top field first.
float4 Deinterlace(float2 uv : TEXCOORD0) : COLOR {
    float2 at = uv * shd_input_size.xy;
    if (((int)at.y & 1) == (shd_field ^ (shd_scan == 2))) return row(picture, at, 0);
    if (is_only_frame()) return (row(picture, at, -1) + row(picture, at, 1)) / 2;
    if (shd_field == 0) return fill(before, picture, at);
    return fill(picture, after, at);
}

technique {
    pass < string space = "any"; string scan = "progressive"; bool per_field = rate == 1; > {
        PixelShader = compile ps_3_0 Deinterlace();
    }
}
