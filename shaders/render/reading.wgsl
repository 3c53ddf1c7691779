// What the spot meter reads. It comes with a place in the picture, from 0 to 1. It leaves with the lux there, the
// luminance of the solid surface and that of the picture, and 1 if there is a surface.
@bound var<storage, read_write> reading: vec4f;
