// Colours are premultiplied throughout.
//
// Without SHAPES this is one multiplication and has no flat inputs, so llvmpipe draws each quad as a rectangle, which is
// far faster than two triangles. That is lost silently: measure after any change.

uniform sampler2D atlas;

noperspective in vec4 color;
noperspective in vec2 uv;
out vec4 result;

#ifdef SHAPES
flat in int shape;
flat in vec4 clip;
flat in vec4 first;
flat in vec4 second;
noperspective in vec2 pixel;

// How much of this pixel a band of this width covers, at this distance inside its edge.
float band(float inside, float width) {
    return clamp(inside + 0.5, 0.0, 1.0) - clamp(inside - width + 0.5, 0.0, 1.0);
}

float segment(vec2 from, vec2 to, float radius) {
    vec2 along = to - from;
    float t = clamp(dot(pixel - from, along) / max(dot(along, along), 1e-12), 0.0, 1.0);
    return band(radius - length(pixel - from - along * t), 2.0 * radius);
}

// Adds only what the segment before has not covered, so that a translucent joint is not drawn twice.
float joined_segment() {
    float own = segment(first.zw, second.xy, second.z);
    float before = first.xy == first.zw ? 0.0 : segment(first.xy, first.zw, second.z);
    return max(own - before, 0.0) / max(1.0 - before * color.a, 1e-6);
}

float rounded_box() {
    vec2 past = abs(pixel - first.xy) - first.zw + second.x;
    float inside = second.x - length(max(past, 0.0)) - min(max(past.x, past.y), 0.0);
    return band(inside, second.y > 0.0 ? second.y : 2.0 * min(first.z, first.w));
}

vec4 image_texel(vec2 at) {
    return texelFetch(atlas, ivec2(second.xy + clamp(at, vec2(0.0), second.zw - 1.0)), 0);
}

vec4 scaled_image() {
    vec2 at = (pixel - first.xy) / (first.zw - first.xy) * second.zw - 0.5;
    vec2 low = floor(at);
    vec2 share = at - low;
    return mix(
        mix(image_texel(low), image_texel(low + vec2(1.0, 0.0)), share.x),
        mix(image_texel(low + vec2(0.0, 1.0)), image_texel(low + 1.0), share.x),
        share.y);
}

void main() {
    if (shape < 0) {
        result = color * textureLod(atlas, uv, 0.0);
    } else if (any(lessThan(pixel, clip.xy)) || any(greaterThan(pixel, clip.zw))) {
        result = vec4(0.0);
    } else if (shape == 2) {
        result = color * scaled_image();
    } else {
        result = color * (shape == 0 ? joined_segment() : rounded_box());
    }
}
#else
void main() {
    result = color * texture(atlas, uv);
}
#endif
