struct pair_t {
    int key;
    float value;
    __device__ float product() const { return key * value; }
};
