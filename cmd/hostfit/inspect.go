package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/claim"
	"hostfit.dev/hostfit/agent/decide"
	"hostfit.dev/hostfit/agent/facts"
	"hostfit.dev/hostfit/agent/publish"
	"hostfit.dev/hostfit/cmd/hostfit/terminal"
)

// inspection is what `inspect -o json` prints.
type inspection struct {
	facts.Scan
	Labels            map[string]string `json:"labels"`
	Taints            []api.Taint       `json:"taints"`
	Annotations       map[string]string `json:"annotations,omitempty"`
	ExtendedResources map[string]string `json:"extendedResources,omitempty"`
	Rules             []api.RuleVerdict `json:"rules,omitempty"`
	Conflicts         []api.Conflict    `json:"conflicts,omitempty"`
}

func inspectCommand() *cobra.Command {
	var flags localFlags
	var format terminal.Format
	cmd := &cobra.Command{
		Use:   "inspect",
		Short: "Show this host's hardware, and the labels and taints it would get",
		Long: `Show a host's topology and facts, and the labels and taints that it would get.
It needs no cluster and no root user, and writes nothing.`,
		Example: `  hostfit inspect

  # Every fact, under the names that rules use
  hostfit inspect -o yaml

  # Try a rule on a snapshot of another machine
  hostfit inspect --root gpu7.tar.gz -f rule.yaml --label tier2=5`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			l, err := flags.open(cmd)
			if err != nil {
				return err
			}
			defer l.root.Close()
			scan := facts.NewScanner(l.root).Scan(cmd.Context(), facts.Everything)
			decision := l.decide(&scan)
			err = terminal.Encode(cmd.OutOrStdout(), cmp.Or(format, "yaml"), l.inspection(scan, decision))
			return errors.Join(err, l.problems(decision))
		},
	}
	flags.register(cmd)
	outputFlag(cmd, &format)
	return cmd
}

func (l *local) inspection(scan facts.Scan, decision decide.Decision) inspection {
	node := &corev1.Node{}
	node.Labels = l.labels
	merged := publish.Merge(node, nil, decision.Claims, claim.Output{})
	owned := merged.Owned()
	if owned.Labels == nil {
		owned.Labels = map[string]string{}
	}
	return inspection{
		Scan: scan, Labels: owned.Labels, Taints: append([]api.Taint{}, owned.Taints...),
		Annotations: owned.Annotations, ExtendedResources: owned.Resources, Rules: decision.Verdicts, Conflicts: merged.Conflicts,
	}
}
