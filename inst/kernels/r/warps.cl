// What 32 neighbouring work items do together. NVIDIA's cards have instructions for it. Elsewhere
// it goes through `shared`, a word for each item, so the whole group must make each call.

#if SG_CUDA || defined(__NV_CL_C_VERSION)
#define SG_R_WARPS 1
#else
#define SG_R_WARPS 0
#endif

// The items' writes to local memory before it are seen by their neighbours behind it.
SG_FN void sg_r_warp_meet(void) {
#if SG_R_WARPS
  asm volatile("bar.warp.sync 0xffffffff;" : : : "memory");
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

SG_FN uint sg_r_bit_count(uint x) {
#if SG_R_WARPS
  uint count;
  asm("popc.b32 %0, %1;" : "=r"(count) : "r"(x));
  return count;
#else
  const uint twos = x - (x >> 1 & 0x55555555u);
  const uint fours = (twos & 0x33333333u) + (twos >> 2 & 0x33333333u);
  return ((fours + (fours >> 4)) & 0x0F0F0F0Fu) * 0x01010101u >> 24;
#endif
}

// A bit for each neighbour whose `own` is `wanted`.
SG_FN uint sg_r_warp_find(__local uint* shared, uint own, uint wanted) {
  const uint item = (uint)get_local_id(0);
  uint found = 0u;
  shared[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint lane = 0u; lane < 32u; ++lane) {
    found |= (shared[(item & ~31u) + lane] == wanted ? 1u : 0u) << lane;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return found;
}

// A bit for each neighbour whose `holds` is not 0.
SG_FN uint sg_r_warp_vote(__local uint* shared, uint holds) {
#if SG_R_WARPS
  uint votes;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
               : "=r"(votes)
               : "r"(holds));
  return votes;
#else
  return sg_r_warp_find(shared, holds != 0u ? 1u : 0u, 1u);
#endif
}

// A bit for each neighbour that has the same byte. Eight votes are quicker than the instruction.
SG_FN uint sg_r_warp_peers(__local uint* shared, uint byte) {
#if SG_R_WARPS
  uint peers = ~0u;
  SG_UNROLL for (uint bit = 1u; bit < 256u; bit *= 2u) {
    uint same;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff;"
                 " @!p not.b32 %0, %0; }"
                 : "=r"(same)
                 : "r"(byte & bit));
    peers &= same;
  }
  return peers;
#else
  return sg_r_warp_find(shared, byte, byte);
#endif
}

// The sum of `own` over the items of a group of 256 that come before this one.
SG_FN uint sg_r_group_before(__local uint* shared, uint own) {
  const uint item = (uint)get_local_id(0);
  uint sum = own;
#if SG_R_WARPS
  SG_UNROLL for (uint reach = 1u; reach < 32u; reach *= 2u) {
    uint other;
    asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;" : "=r"(other) : "r"(sum), "r"(reach));
    sum += (item & 31u) >= reach ? other : 0u;
  }
  if ((item & 31u) == 31u) shared[item / 32u] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  SG_UNROLL for (uint warp = 0u; warp < 7u; ++warp) sum += warp < item / 32u ? shared[warp] : 0u;
#else
  shared[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint other = 0u; other < item; ++other) sum += shared[other];
#endif
  return sum - own;
}
