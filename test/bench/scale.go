package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"hostfit.dev/hostfit/agent/api"
	cp "hostfit.dev/hostfit/test/harness/controlplane"
)

// columns collects one figure per workload for each measure, in the order in which the measures come.
type columns struct {
	measures []string
	figures  map[string][]string
}

func (c *columns) add(measure, figure string) {
	if c.figures[measure] == nil {
		c.measures = append(c.measures, measure)
	}
	c.figures[measure] = append(c.figures[measure], figure)
}

// scale times every command, API path and endpoint at three sizes, to show what grows faster than its input.
func (b *bench) scale(ctx context.Context) error {
	c := &columns{figures: map[string][]string{}}
	small, large, tenfold := workloads()
	for _, w := range []workload{small, large, tenfold} {
		if err := errors.Join(b.scaleHost(ctx, c, w), b.scaleCluster(ctx, c, w)); err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
	}
	header("Measure", "Small host, 1 rule, 1 profile", "Large host, 100 rules, 20 profiles", "Ten times the devices, rules and profiles")
	for _, measure := range c.measures {
		row(append([]string{measure}, c.figures[measure]...)...)
	}
	return nil
}

const scaleSamples = 5

func (b *bench) command(ctx context.Context, args ...string) func() (time.Duration, error) {
	return func() (time.Duration, error) { return whole(exec.CommandContext(ctx, b.hostfit, args...), 2) }
}

func (c *columns) time(measure string, take func() (time.Duration, error)) error {
	took, err := median(scaleSamples, take)
	c.add(measure, ms(took))
	return err
}

func (b *bench) scaleHost(ctx context.Context, c *columns, w workload) error {
	root, file, err := b.write(w)
	var settings strings.Builder
	for i := range w.profiles * knobsPerProfile {
		fmt.Fprintf(&settings, "vm.knob_%d = %d\n", i, i)
	}
	conf, confErr := b.file(w.name+".conf", settings.String())
	if err = errors.Join(err, confErr); err != nil {
		return err
	}
	snapshot := filepath.Join(b.dir, w.name+".tar.gz")
	apply, revert := b.command(ctx, "apply", "--root", root, "-f", file), b.command(ctx, "revert", "--root", root)
	after := func(first, second func() (time.Duration, error)) func() (time.Duration, error) {
		return func() (time.Duration, error) {
			if _, err := first(); err != nil {
				return 0, err
			}
			return second()
		}
	}
	return errors.Join(
		c.time("`inspect`", b.command(ctx, "inspect", "--root", root)),
		c.time("`inspect -f -o json`", b.command(ctx, "inspect", "--root", root, "-f", file, "-o", "json")),
		c.time("`inspect --nfd`", b.command(ctx, "inspect", "--root", root, "--nfd")),
		c.time("`validate`", b.command(ctx, "validate", "-f", file)),
		c.time("`rules health`", b.command(ctx, "rules", "health")),
		c.time("`plan`", b.command(ctx, "plan", "--root", root, "-f", file)),
		c.time("`apply`", after(revert, apply)),
		c.time("`revert`", after(apply, revert)),
		c.time("`snapshot`", after(func() (time.Duration, error) { return 0, os.RemoveAll(snapshot) }, b.command(ctx, "snapshot", "--root", root, snapshot))),
		c.time("`inspect` of the snapshot", b.command(ctx, "inspect", "--root", snapshot)),
		c.time("`import`", b.command(ctx, "import", conf)),
	)
}

func (b *bench) scaleCluster(ctx context.Context, c *columns, w workload) error {
	r, err := b.newRig(ctx)
	if err != nil {
		return err
	}
	defer r.close()
	agent, err := r.run(ctx, w)
	if err != nil {
		return err
	}
	if _, err := r.Pods("default").Create(ctx, cp.NewPod("pod")); err != nil {
		return err
	}
	_, file, _ := b.write(w)
	hostfit := func(args ...string) func() (time.Duration, error) {
		return b.command(ctx, append(args, "--kubeconfig", r.Kubeconfig)...)
	}
	count := 0
	appears := func(kind, prefix, spec string) func() (time.Duration, error) {
		return func() (time.Duration, error) {
			count++
			name := fmt.Sprint("new-", count)
			return r.mustLabel(ctx, w.name, prefix+name, func() error { return r.Apply(ctx, object(kind, name, strings.ReplaceAll(spec, "NAME", name))) })
		}
	}
	err = errors.Join(
		c.time("New rule to label", appears(api.KindNodeRule, "hostfit.dev/", `when: "true", labels: {hostfit.dev/NAME: "true"}`)),
		c.time("New profile to label", appears(api.KindTuningProfile, api.ProfileLabelPrefix, "nodes: {all: true}, rollout: {soak: 0s}, sysctl: {vm.swappiness: 1}")),
		c.time("`why node`", hostfit("why", "node/"+w.name)),
		c.time("`why pod`", hostfit("why", "pod/pod", "-n", "default")),
		c.time("`why noderule`", hostfit("why", "noderule/rule-0")),
		c.time("`why tuningprofile`", hostfit("why", "tuningprofile/profile-0")),
		c.time("`status`", hostfit("status")),
		c.time("`plan --cluster`", hostfit("plan", "--cluster", "-f", file)),
	)
	for _, path := range []string{"/healthz", "/metrics", "/report", "/"} {
		err = errors.Join(err, c.time("`GET "+path+"`", func() (time.Duration, error) {
			return timed(func() error {
				_, err := agent.Get(ctx, path)
				return err
			})
		}))
	}
	return errors.Join(err, r.heartbeats(ctx, c, agent, w.name))
}

// heartbeats measures what a status update of kubelet's costs the agent.
func (r *rig) heartbeats(ctx context.Context, c *columns, agent *cp.Agent, node string) error {
	const beats = 100
	time.Sleep(5 * time.Second)
	before, err := usageOf(agent.PID())
	for i := range beats {
		err = errors.Join(err, r.Nodes().Patch(ctx, node, fmt.Sprintf(`{"status":{"images":[{"names":["image"],"sizeBytes":%d}]}}`, i+1), "status"))
	}
	after, afterErr := usageOf(agent.PID())
	c.add("The agent's CPU for a status update", fmt.Sprintf("%.2f ms", (after.cpu-before.cpu).Seconds()*1000/beats))
	c.add("The agent's resident memory", before.resident.String())
	return errors.Join(err, afterErr)
}
