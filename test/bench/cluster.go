package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	cp "hostfit.dev/hostfit/test/harness/controlplane"
)

const patience = 10 * time.Second

// reactions are how quickly a contender gets a label onto the Node.
type reactions struct{ start, rule, repair time.Duration }

// cluster times how quickly labels arrive, as seen on a watch.
func (b *bench) cluster(ctx context.Context) error {
	r, err := b.newRig(ctx)
	if err != nil {
		return err
	}
	defer r.close()
	ours, err := r.react(ctx, "hostfit", r.ours())
	if err != nil {
		return err
	}
	full, err := b.reactWithEverything(ctx)
	if err != nil {
		return err
	}
	baseline, err := b.reactWithBaseline(ctx)
	if err != nil {
		return err
	}
	var theirs reactions
	if b.nfd != "" {
		nfd, err := r.theirs(ctx)
		if err != nil {
			return err
		}
		if theirs, err = r.react(ctx, "nfd", nfd); err != nil {
			return err
		}
	}
	comparisons()
	faster("Process start to labels on the Node", ours.start, "NFD, master running", theirs.start, "20x")
	faster("The same, with everything on", full.start, "NFD", theirs.start, "20x")
	faster("New rule to label", ours.rule, "NFD", theirs.rule, "30x")
	faster("The same, with everything on", full.rule, "NFD", theirs.rule, "30x")
	if b.baseline != "" {
		faster("Process start to labels, beside the baseline", ours.start, "the baseline", baseline.start, "1x")
		faster("New rule to label, beside the baseline", ours.rule, "the baseline", baseline.rule, "1x")
	}
	if b.nfd != "" && theirs.repair == 0 {
		row("A removed label back", ms(ours.repair), fmt.Sprint("NFD: not within ", patience), "", "under 100 ms")
	} else {
		faster("A removed label back", ours.repair, "NFD", theirs.repair, "under 100 ms")
	}
	return nil
}

// reactWithEverything has the health rules, `--nfd` and `--topology` on. This machine has no kubelet to answer the last.
func (b *bench) reactWithEverything(ctx context.Context) (reactions, error) {
	r, err := b.everythingRig(ctx)
	if err != nil {
		return reactions{}, err
	}
	defer r.close()
	settings, err := b.file(kubeletSettingsFile, kubeletSettings)
	if err != nil {
		return reactions{}, err
	}
	return r.react(ctx, "everything", r.ours(everythingFlags(settings)...))
}

// reactWithBaseline runs the other build's agent, if there is one, under this build's chart.
func (b *bench) reactWithBaseline(ctx context.Context) (reactions, error) {
	if b.baseline == "" {
		return reactions{}, nil
	}
	other := *b
	other.hostfit = b.baseline
	r, err := other.newRig(ctx)
	if err != nil {
		return reactions{}, err
	}
	defer r.close()
	return r.react(ctx, "baseline", r.ours())
}

func (r *rig) react(ctx context.Context, name string, c contender) (result reactions, err error) {
	// Each start is on a new Node. The last process stays for the other timings.
	var node string
	var process *cp.Process
	count := 0
	result.start, err = median(r.samples, func() (time.Duration, error) {
		if process != nil {
			process.Kill()
			if err := r.Nodes().Delete(ctx, node); err != nil {
				return 0, err
			}
		}
		count++
		node = fmt.Sprint(name, "-", count)
		err := r.register(ctx, node)
		cmd, commandErr := c.command(ctx, node)
		if err = errors.Join(err, commandErr); err != nil {
			return 0, err
		}
		return r.mustLabel(ctx, node, c.label, func() (err error) {
			process, err = r.spawn(cmd)
			return err
		})
	})
	if err != nil {
		return result, err
	}
	defer process.Kill()

	result.rule, err = median(r.samples, func() (time.Duration, error) {
		count++
		rule := fmt.Sprint("rule-", count)
		return r.mustLabel(ctx, node, c.prefix+rule, func() error { return r.Apply(ctx, c.rule(rule)) })
	})
	if err != nil {
		return result, err
	}

	repair := func() (time.Duration, error) {
		return r.untilLabel(ctx, node, c.label, patience, func() error {
			return r.Nodes().Patch(ctx, node, fmt.Sprintf(`{"metadata":{"labels":{%q:null}}}`, c.label))
		})
	}
	if result.repair, err = repair(); result.repair > 0 {
		result.repair, err = median(r.samples, repair)
	}
	return result, err
}

func (r *rig) mustLabel(ctx context.Context, node, label string, action func() error) (time.Duration, error) {
	took, err := r.untilLabel(ctx, node, label, time.Minute, action)
	if took == 0 && err == nil {
		err = fmt.Errorf("%s never got the label %s", node, label)
		for _, process := range r.processes[max(len(r.processes)-2, 0):] {
			err = fmt.Errorf("%w\n%s", err, process.Log())
		}
	}
	return took, err
}
