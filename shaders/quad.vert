// Makes a quad's corners from gl_VertexID. src/frame/record.rs describes the records.
// With SHAPES defined, it also sets up the shapes that quad.frag computes.

uniform usamplerBuffer words;
// Records in the frame and in one instance; where the palette and the shapes' numbers start in `words`.
uniform ivec4 counts;
// From pixels to clip space: a factor and an offset.
uniform vec4 projection;
// Where the atlas is white, and the size of one of its texels.
uniform vec4 atlas_layout;

noperspective out vec4 color;
noperspective out vec2 uv;

const float BIAS = 4096.0;

uint word(int index) {
    return texelFetch(words, index).r;
}

#ifdef SHAPES
flat out int shape;
flat out vec4 clip;
flat out vec4 first;
flat out vec4 second;
noperspective out vec2 pixel;

vec2 pair(int index) {
    return uintBitsToFloat(uvec2(word(counts.w + index), word(counts.w + index + 1)));
}

vec2 shape_corner(uvec3 record, vec2 corner) {
    int numbers = int(record.y);
    int header = numbers - int(record.z & 4095u);
    shape = int(record.x & 3u);
    clip = vec4(pair(header), pair(header + 2));
    first = vec4(pair(numbers), pair(numbers + 2));
    second = vec4(pair(numbers + 4), pair(shape == 0 ? header + 4 : numbers + 6));
    if (shape == 0) {
        vec2 along = second.xy - first.zw;
        along = dot(along, along) > 0.0 ? normalize(along) : vec2(1.0, 0.0);
        vec2 side = (corner * 2.0 - 1.0) * (second.z + 1.0);
        return mix(first.zw, second.xy, corner.x) + along * side.x + vec2(-along.y, along.x) * side.y;
    }
    return mix(clip.xy, clip.zw, corner);
}
#endif

void main() {
    int quad = gl_VertexID / 6;
    int vertex = gl_VertexID - quad * 6;
    int index = gl_InstanceID * counts.y + quad;
    // The last instance may have quads to spare; those get no area.
    vec2 corner = index < counts.x ? vec2((0x16 >> vertex) & 1, (0x34 >> vertex) & 1) : vec2(0.0);
    int at = min(index, counts.x - 1) * 3;
    uvec3 record = uvec3(word(at), word(at + 1), word(at + 2));

    uint rgba = word(counts.z + int(record.z >> 12));
    color = vec4((uvec4(rgba) >> uvec4(24u, 16u, 8u, 0u)) & 255u) / 255.0;
    bool solid = record.x >= 0x80000000u;
    bool untinted = (record.x & 0x80008000u) == 0x8000u;
    color.rgb = untinted ? color.aaa : color.rgb * color.a;

    uvec2 size = solid ? uvec2(record.y & 0xFFFFu, record.y >> 16) : uvec2(record.y >> 26 | record.z << 6, record.z >> 3) & 511u;
    vec2 offset = corner * vec2(size);
    vec2 position = vec2(uvec2(record.x, record.x >> 16) & 0x7FFFu) - BIAS + offset;
    uv = (solid ? corner + atlas_layout.xy : vec2(uvec2(record.y, record.y >> 13) & 8191u) + offset) * atlas_layout.z;

#ifdef SHAPES
    shape = -1;
    clip = first = second = vec4(0.0);
    if ((record.x & 0x80008000u) == 0x80008000u) {
        position = shape_corner(record, corner);
    }
    pixel = position;
#endif
    gl_Position = vec4(position * projection.xy + projection.zw, 0.0, 1.0);
}
