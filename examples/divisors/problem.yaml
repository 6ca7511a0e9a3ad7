problem_format_version: 2025-09
type: scoring
name: Divisors
uuid: 5d0b6a0e-7a59-4c0c-9d53-6f1c2b8e41a7
limits:
  memory: 256
