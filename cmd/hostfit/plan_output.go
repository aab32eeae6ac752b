package main

import (
	"errors"

	"github.com/spf13/cobra"

	"hostfit.dev/hostfit/cmd/hostfit/terminal"
	"hostfit.dev/hostfit/tuning"
)

// show prints a plan, made or carried out, and gives all that went wrong.
func (t *tuner) show(cmd *cobra.Command, format terminal.Format, plan *tuning.Plan) error {
	if format != "" {
		return errors.Join(terminal.Encode(cmd.OutOrStdout(), format, plan), t.verdict(plan))
	}
	p := terminal.New(cmd.OutOrStdout())
	table := p.Table("KNOB", "CURRENT", "WANTED", "PROFILE", "STATE", "RISK")
	for _, knob := range plan.Knobs {
		table.Row(knob.Key, knob.Current, knob.Wanted, knob.Profile, string(knob.State), knob.Risk)
	}
	table.Flush()
	for _, note := range plan.Notes {
		p.Printf("note: %s\n", note)
	}
	return errors.Join(p.Err(), t.verdict(plan))
}
