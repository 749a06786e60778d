// Writes `value + OFFSET` to `*out`, for gfx9 and gfx11.
.text
.globl store
.p2align 8
.type store,@function
store:
    s_load_dword s4, s[0:1], 0x8
    s_load_dwordx2 s[2:3], s[0:1], 0x0
    s_waitcnt lgkmcnt(0)
    s_add_u32 s4, s4, OFFSET
    v_mov_b32 v0, 0
    v_mov_b32 v1, s4
    global_store_dword v0, v1, s[2:3]
    s_endpgm

.rodata
.p2align 6
// A condition cannot stand inside the block.
.if ACCUMULATORS
.amdhsa_kernel store
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_kernarg_size 12
    .amdhsa_accum_offset 4
.end_amdhsa_kernel
.else
.amdhsa_kernel store
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_kernarg_size 12
.end_amdhsa_kernel
.endif

.amdgpu_metadata
---
amdhsa.version: [1, 1]
amdhsa.kernels:
  - .name: store
    .symbol: store.kd
    .kernarg_segment_size: 12
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 8
    .vgpr_count: 4
    .max_flat_workgroup_size: 256
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .offset: 8, .size: 4, .value_kind: by_value }
...
.end_amdgpu_metadata
