"""Filters a NumPy picture, and maps a function over an array."""
import numpy as np

import shd

picture = np.full((360, 640, 3), (200, 100, 50), np.uint8)

darken = shd.Shader("pixel * 0.5", snippet=True)
left_half = picture[:, :320]
darken.run(left_half, out=left_half)
print(picture[0, 0], picture[0, -1])

keyed = np.empty((360, 640, 4), np.uint8)
shd.Shader.from_library("colorkey").run(picture, keyed, parameters={"color": "#c86432", "similarity": 0.05})
print(keyed[0, 0, 3], keyed[0, -1, 3])

audio = shd.Script("float limit(float level, float gain) { return clamp(level * gain, -1, 1); }")
print(audio["limit"](np.array([-0.5, 0.125, 0.75], np.float32), 2))

try:
    shd.Shader("pixel.rgbz", snippet=True)
except shd.Error as error:
    print(error.diagnostics[0].line, error.diagnostics[0].column)
