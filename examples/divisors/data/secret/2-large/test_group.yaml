max_score: 70
require_pass: secret/1-small
input_validator_args: ["1000000000000"]
