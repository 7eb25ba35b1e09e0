//go:build !purego

#include "textflag.h"

// Written by hand, as avo has no Arm. Go's assembler has no vector multiply or
// add, so both are VFMLA, into zeros or by ones.

// A tile keeps its sums in V0 to V23, three for each row, a row of b in V24 to
// V26, and entries of a in V27 and V28. R8 to R15 walk along the rows of a.

#define EACH_ROW(DO) \
	DO(R8, V27, V0, V1, V2); \
	DO(R9, V28, V3, V4, V5); \
	DO(R10, V27, V6, V7, V8); \
	DO(R11, V28, V9, V10, V11); \
	DO(R12, V27, V12, V13, V14); \
	DO(R13, V28, V15, V16, V17); \
	DO(R14, V27, V18, V19, V20); \
	DO(R15, V28, V21, V22, V23)

#define START(row, entry, s0, s1, s2) \
	MOVD R1, row; \
	ADD  R2<<3, R1; \
	VEOR s0.B16, s0.B16, s0.B16; \
	VEOR s1.B16, s1.B16, s1.B16; \
	VEOR s2.B16, s2.B16, s2.B16

#define STEP1(row, entry, s0, s1, s2) \
	VLD1R.P (row)(R3), [entry.D2]; \
	VFMLA V24.D2, entry.D2, s0.D2

#define STEP2(row, entry, s0, s1, s2) \
	STEP1(row, entry, s0, s1, s2); \
	VFMLA V25.D2, entry.D2, s1.D2

#define STEP3(row, entry, s0, s1, s2) \
	STEP2(row, entry, s0, s1, s2); \
	VFMLA V26.D2, entry.D2, s2.D2

// PUT writes alpha (V29) times a sum to c at R1. UPDATE adds beta (V30) times what was there.
#define PUT(sum) \
	VEOR V24.B16, V24.B16, V24.B16; \
	VFMLA V29.D2, sum.D2, V24.D2; \
	VST1.P [V24.D2], 16(R1)

#define UPDATE(sum) \
	VEOR V24.B16, V24.B16, V24.B16; \
	VFMLA V29.D2, sum.D2, V24.D2; \
	VLD1 (R1), [V25.D2]; \
	VFMLA V30.D2, V25.D2, V24.D2; \
	VST1.P [V24.D2], 16(R1)

#define NEXT_ROW MOVD R6, R1; ADD R7<<3, R6

#define PUT1(row, entry, s0, s1, s2) NEXT_ROW; PUT(s0)
#define PUT2(row, entry, s0, s1, s2) NEXT_ROW; PUT(s0); PUT(s1)
#define PUT3(row, entry, s0, s1, s2) NEXT_ROW; PUT(s0); PUT(s1); PUT(s2)
#define UPDATE1(row, entry, s0, s1, s2) NEXT_ROW; UPDATE(s0)
#define UPDATE2(row, entry, s0, s1, s2) NEXT_ROW; UPDATE(s0); UPDATE(s1)
#define UPDATE3(row, entry, s0, s1, s2) NEXT_ROW; UPDATE(s0); UPDATE(s1); UPDATE(s2)

#define BEGIN \
	MOVD k+0(FP), R0; \
	MOVD a+8(FP), R1; \
	MOVD aRow+16(FP), R2; \
	MOVD aStep+24(FP), R3; \
	MOVD b+40(FP), R4; \
	MOVD bStep+48(FP), R5; \
	MOVD c+56(FP), R6; \
	MOVD cRow+64(FP), R7; \
	MOVD alpha+72(FP), R16; \
	MOVD beta+80(FP), R17; \
	VDUP R16, V29.D2; \
	VDUP R17, V30.D2; \
	LSL  $3, R3; \
	LSL  $3, R5; \
	LSL  $1, R17; \
	EACH_ROW(START)

TEXT ·tile1NEON(SB), NOSPLIT, $0-88
	BEGIN

step:
	VLD1.P (R4)(R5), [V24.D2]
	EACH_ROW(STEP1)
	SUBS $1, R0
	BNE  step
	CBZ  R17, overwrite
	EACH_ROW(UPDATE1)
	RET

overwrite:
	EACH_ROW(PUT1)
	RET

TEXT ·tile2NEON(SB), NOSPLIT, $0-88
	BEGIN

step:
	VLD1.P (R4)(R5), [V24.D2, V25.D2]
	EACH_ROW(STEP2)
	SUBS $1, R0
	BNE  step
	CBZ  R17, overwrite
	EACH_ROW(UPDATE2)
	RET

overwrite:
	EACH_ROW(PUT2)
	RET

TEXT ·tile3NEON(SB), NOSPLIT, $0-88
	BEGIN

step:
	VLD1.P (R4)(R5), [V24.D2, V25.D2, V26.D2]
	EACH_ROW(STEP3)
	SUBS $1, R0
	BNE  step
	CBZ  R17, overwrite
	EACH_ROW(UPDATE3)
	RET

overwrite:
	EACH_ROW(PUT3)
	RET

TEXT ·dotNEON(SB), NOSPLIT, $0-56
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R2
	MOVD y_base+24(FP), R1
	VEOR V0.B16, V0.B16, V0.B16
	VEOR V1.B16, V1.B16, V1.B16
	VEOR V2.B16, V2.B16, V2.B16
	VEOR V3.B16, V3.B16, V3.B16

four:
	CMP    $8, R2
	BLT    one
	VLD1.P 64(R0), [V4.D2, V5.D2, V6.D2, V7.D2]
	VLD1.P 64(R1), [V8.D2, V9.D2, V10.D2, V11.D2]
	VFMLA  V4.D2, V8.D2, V0.D2
	VFMLA  V5.D2, V9.D2, V1.D2
	VFMLA  V6.D2, V10.D2, V2.D2
	VFMLA  V7.D2, V11.D2, V3.D2
	SUB    $8, R2
	B      four

one:
	CBZ    R2, fold
	VLD1.P 16(R0), [V4.D2]
	VLD1.P 16(R1), [V8.D2]
	VFMLA  V4.D2, V8.D2, V0.D2
	SUB    $2, R2
	B      one

fold:
	FMOVD $1.0, F4
	VDUP  V4.D[0], V4.D2
	VFMLA V4.D2, V1.D2, V0.D2
	VFMLA V4.D2, V3.D2, V2.D2
	VFMLA V4.D2, V2.D2, V0.D2
	VDUP  V0.D[1], V1.D2
	FADDD F1, F0
	FMOVD F0, ret+48(FP)
	RET

TEXT ·axpyNEON(SB), NOSPLIT, $0-56
	FMOVD alpha+0(FP), F0
	MOVD  x_base+8(FP), R0
	MOVD  x_len+16(FP), R2
	MOVD  y_base+32(FP), R1
	VDUP  V0.D[0], V0.D2

four:
	CMP    $8, R2
	BLT    one
	VLD1.P 64(R0), [V4.D2, V5.D2, V6.D2, V7.D2]
	VLD1   (R1), [V8.D2, V9.D2, V10.D2, V11.D2]
	VFMLA  V0.D2, V4.D2, V8.D2
	VFMLA  V0.D2, V5.D2, V9.D2
	VFMLA  V0.D2, V6.D2, V10.D2
	VFMLA  V0.D2, V7.D2, V11.D2
	VST1.P [V8.D2, V9.D2, V10.D2, V11.D2], 64(R1)
	SUB    $8, R2
	B      four

one:
	CBZ    R2, done
	VLD1.P 16(R0), [V4.D2]
	VLD1   (R1), [V8.D2]
	VFMLA  V0.D2, V4.D2, V8.D2
	VST1.P [V8.D2], 16(R1)
	SUB    $2, R2
	B      one

done:
	RET
