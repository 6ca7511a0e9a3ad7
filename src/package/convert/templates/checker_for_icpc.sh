#!/bin/sh
# Lets an ICPC judge call a checker or an interactor that was written for another judge.
# The flags are the test's points, if the checker may give a part of them, and then "whole"
# where it may not.

here=$(dirname "$0")
input=$1 answer=$2 feedback=${3%/} points=$4 whole=$5
output=$feedback/output.txt said=$feedback/judgemessage.txt
points_are_percent=@POINTS_ARE_PERCENT@ rounds_down=@ROUNDS_DOWN@
credit=1

@PROGRAMS@

# Some languages end a crash with the exit code of a rejection. A broken pipe is the solution's doing.
has_crashed() {
    grep -Eq '^(Traceback \(most|Exception in thread "|goroutine 1 \[|Node\.js v)|: Syntax error: ' "$said" &&
        ! grep -q '^BrokenPipeError' "$said"
}

# Each of these runs a program as its own judge does, and sets the credit from 0 to 1.
as_testlib() {
    "$1" "$input" "$output" "$answer" 2> "$said"
    code=$?
    case $(head -n 1 "$said") in
        "wrong "* | "unexpected eof"*) credit=0 ;;
        FAIL*) exit 1 ;;
        "points "*)
            credit=$(awk -v percent=$points_are_percent \
                'NR == 1 { print (percent || $2 > 1 ? $2 / 100 : $2) }' "$said") ;;
        "partially correct ("*) credit=$(awk -F '[()]' 'NR == 1 { print $2 / 100 }' "$said") ;;
        # 141 is the end of an interactor whose solution has left early.
        *) case $code in 0) ;; 1 | 2 | 141) has_crashed && exit 1; credit=0 ;; *) exit 1 ;; esac ;;
    esac
    [ "$credit" != 0 ] || exit 43
}

as_cms() {
    credit=$("$1" "$input" "$answer" "$output" 2> "$said") && [ -n "$credit" ] || exit 1
}

as_hustoj() {
    "$1" "$input" "$answer" "$output" > "$said" 2>&1
    case $? in
        0) ;;
        # It could not be started, or a signal ended it.
        12[6-9] | 1[3-5][0-9]) exit 1 ;;
        *) has_crashed && exit 1; exit 43 ;;
    esac
}

as_lemon() {
    "$1" "$input" "$output" "$answer" 100 "$feedback/percent.txt" "$said" || exit 1
    credit=$(awk 'NR == 1 { print $1 / 100 }' "$feedback/percent.txt") || exit 1
}

@CALLS@

echo "$credit" | awk -v points="$points" -v whole="$whole" -v down=$rounds_down \
    -v file="$feedback/score.txt" 'NR == 1 {
    if ($1 <= 0 || ($1 < 1 && (points == "" || whole != ""))) exit 43
    score = points * ($1 < 1 ? $1 : 1)
    if (points != "") printf "%.9f\n", (down ? int(score + 1e-9) : score) > file
    exit 42
}'
