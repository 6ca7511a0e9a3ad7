time_limit_exceeded/tries_all.rs:
  score: 30
