package main

import (
	"fmt"
	"strings"
	"time"
)

type mebibytes float64

func (m mebibytes) String() string { return fmt.Sprintf("%.1f MiB", float64(m)) }

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func header(cells ...string) {
	row(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func comparisons() { header("Measure", "hostfit", "Peer", "Ratio", "Goal") }

// faster prints a comparison. The peer's time is zero when it was not measured.
func faster(measure string, ours time.Duration, peer string, theirs time.Duration, goal string) {
	if theirs == 0 {
		row(measure, ms(ours), peer+": not measured", "", goal)
		return
	}
	row(measure, ms(ours), peer+": "+ms(theirs), fmt.Sprintf("%.1fx faster", theirs.Seconds()/ours.Seconds()), goal)
}

func smaller(measure string, ours mebibytes, peer string, theirs mebibytes, goal string) {
	if theirs == 0 {
		row(measure, ours.String(), peer+": not measured", "", goal)
		return
	}
	row(measure, ours.String(), peer+": "+theirs.String(), fmt.Sprintf("%.2f", ours/theirs), goal)
}
