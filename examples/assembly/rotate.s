// x[i] = (x[i] ^ key) rotated right by BITS, for i < count. It needs blocks of 256 and waves of 64.
//
// The host defines BITS, and ACCUMULATORS as 1 where vector and accumulator registers share a file.
.set GFX, .amdgcn.gfx_generation_number

.text
.globl rotate
.p2align 8
.type rotate,@function
rotate:                                     // s[0:1] = the arguments' address, v0 = the thread
    s_load_dwordx4 s[4:7], s[0:1], 0        // s[4:5] = x, s6 = count, s7 = key
.if GFX >= 12
    s_mov_b32 s2, ttmp9                     // s2 = the block, as it is from the start before gfx12
    s_wait_kmcnt 0
.else
    s_waitcnt lgkmcnt(0)
.endif
    v_lshl_add_u32 v0, s2, 8, v0            // v0 = i
.if GFX >= 10
    v_cmpx_gt_u32 s6, v0                    // switch off the lanes past the end
.else
    v_cmpx_gt_u32 vcc, s6, v0
.endif
    v_lshlrev_b32 v0, 2, v0                 // v0 = the offset in bytes
    global_load_dword v1, v0, s[4:5]
.if GFX >= 12
    s_wait_loadcnt 0
.else
    s_waitcnt vmcnt(0)
.endif
    v_xor_b32 v1, s7, v1
    v_alignbit_b32 v1, v1, v1, BITS
    global_store_dword v0, v1, s[4:5]
    s_endpgm

// A condition cannot stand inside the descriptor, so the line that varies is a macro's argument.
.macro descriptor extra:vararg
.amdhsa_kernel rotate
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 16
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    \extra
.end_amdhsa_kernel
.endm

.rodata
.p2align 6
.if ACCUMULATORS
    descriptor .amdhsa_accum_offset 4
.elseif GFX >= 10
    descriptor .amdhsa_wavefront_size32 0
.else
    descriptor
.endif

.amdgpu_metadata
---
amdhsa.version: [1, 1]
amdhsa.kernels:
  - .name: rotate
    .symbol: rotate.kd
    .kernarg_segment_size: 16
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
      - { .offset: 12, .size: 4, .value_kind: by_value }
...
.end_amdgpu_metadata
