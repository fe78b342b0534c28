// Puts the picture in the middle of a larger one.

sampler src = sampler_state { Filter = Point; };

int width < string label = "Width; at least the input's"; int min = 0; int max = 4096; >;
int height < string label = "Height; at least the input's"; int min = 0; int max = 4096; >;
float4 color < string widget = "color"; > = {0, 0, 0, 1};

// The margins are whole samples of chroma, in each field.
static const float2 grid = shd_alignment * float2(1, shd_scan != 0 ? 2 : 1);
static const float2 margin = floor((shd_output_size.xy - shd_input_size.xy) / (2 * grid)) * grid;

float4 Place(float4 position : SV_Position) : COLOR {
    float2 at = position.xy - margin;
    return all(at > 0 && at < shd_input_size.xy) ? tex2D(src, at / shd_input_size.xy) : color;
}

technique {
    pass < float2 size = max(float2(width, height), shd_input_size.xy); bool shifts = true; > {
        PixelShader = compile ps_3_0 Place();
    }
}
