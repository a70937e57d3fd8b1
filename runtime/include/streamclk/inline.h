/* Code that the plugin puts into kernels. Programs include <streamclk.h> instead. */

#ifndef STREAMCLK_INLINE_H
#define STREAMCLK_INLINE_H

#define SCLK_INLINE_ static __inline__ __attribute__((__always_inline__, __const__, __unused__))

/* Philox 4x32-10 (Salmon, Moraes, Dror and Shaw, 2011) with the counter (POSITION, N) and the key
   SEED, each low word first. The first two words of its result give the 53 bits of a double. */
SCLK_INLINE_ double sclk_philox_(__UINT64_TYPE__ seed, __UINT64_TYPE__ n,
                                 __UINT64_TYPE__ position) {
  typedef __UINT32_TYPE__ word_;
  typedef __UINT64_TYPE__ wide_;
  word_ c0_ = (word_)position, c1_ = (word_)(position >> 32);
  word_ c2_ = (word_)n, c3_ = (word_)(n >> 32);
  word_ k0_ = (word_)seed, k1_ = (word_)(seed >> 32);
  int round_;
  for (round_ = 0; round_ < 10; round_++) {
    wide_ p0_ = (wide_)c0_ * 0xD2511F53U;
    wide_ p1_ = (wide_)c2_ * 0xCD9E8D57U;
    c0_ = (word_)(p1_ >> 32) ^ c1_ ^ k0_;
    c1_ = (word_)p1_;
    c2_ = (word_)(p0_ >> 32) ^ c3_ ^ k1_;
    c3_ = (word_)p0_;
    k0_ += 0x9E3779B9U;
    k1_ += 0xBB67AE85U;
  }
  /* In two halves, because few vector units convert 64-bit integers. Each step is exact. */
  return ((double)(int)(c0_ >> 5) * 67108864.0 + (double)(int)(c1_ >> 6)) / 9007199254740992.0;
}

#endif
