// The operations on single values. Each mirrors its namesake in the learn crate's `elements.rs`.

#define KERNEL extern "C" __global__ void
#define EACH(place, count)                                      \
    unsigned place = blockIdx.x * blockDim.x + threadIdx.x;     \
    if (place >= count) return

KERNEL gather_bytes(unsigned count, unsigned width, const unsigned char* table, const unsigned* rows, float* out) {
    EACH(place, count);
    out[place] = table[(unsigned long long)rows[place / width] * width + place % width] * (1.0f / 255.0f);
}

KERNEL gather_floats(unsigned count, unsigned width, const float* table, const unsigned* rows, float* out) {
    EACH(place, count);
    out[place] = table[(unsigned long long)rows[place / width] * width + place % width];
}

// kind: 0 masking, 1 salt and pepper, 2 Gaussian.
KERNEL corrupt(unsigned count, unsigned kind, float level, unsigned key, const float* clean, float* out) {
    EACH(place, count);
    unsigned bits = key + place;
    bits = (bits ^ bits >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    bits ^= bits >> 16;
    if (kind == 2) {
        int sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24);
        out[place] = clean[place] + (sum - 510) * (level / 147.8f);
    } else {
        out[place] = bits >> 16 < (unsigned)(level * 65536.0f) ? (float)(bits & kind) : clean[place];
    }
}

// kind: 0 linear, 1 sigmoid, 2 swish.
KERNEL activate(unsigned count, unsigned width, unsigned kind, const float* biases, float* sums, float* slopes) {
    EACH(place, count);
    float input = sums[place] + biases[place % width];
    float gate = 1.0f / (1.0f + expf(input < -20.0f ? 20.0f : input > 20.0f ? -20.0f : -input));
    sums[place] = kind == 0 ? input : kind == 1 ? gate : input * gate;
    slopes[place] = kind == 0 ? 1.0f : kind == 1 ? gate * (1.0f - gate) : gate + input * gate * (1.0f - gate);
}

KERNEL compare(unsigned count, unsigned absolute, const float* outputs, const float* targets, float* out) {
    EACH(place, count);
    float miss = outputs[place] - targets[place];
    out[place] = absolute ? copysignf(1.0f, miss) : miss;
}

KERNEL multiply(unsigned count, const float* factors, float* out) {
    EACH(place, count);
    out[place] *= factors[place];
}

KERNEL adam(unsigned count, float rate, float keep_mean, float keep_square, float least, const float* gradients,
            float* means, float* squares, float* values) {
    EACH(place, count);
    float gradient = gradients[place] + 1e-15f;
    float mean = means[place] = gradient + keep_mean * (means[place] - gradient);
    float square = squares[place] = gradient * gradient + keep_square * (squares[place] - gradient * gradient);
    values[place] -= rate * mean / (sqrtf(square) + least);
}
