"""Face detection with Shin, Choi and Kim's quantized and classified eigen-blocks (QCEB)."""
