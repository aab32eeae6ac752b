// Command bench measures hostfit beside the tools that it replaces, in one run
// on one machine, and prints the figures as Markdown tables. It judges nothing:
// a figure that misses its goal is still a successful run.
//
// Agents on this machine's own root get no profile, and keep their state in a
// temporary folder. Only made-up hosts and the guest are tuned.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"hostfit.dev/hostfit/hostpaths/fakehost"
	"hostfit.dev/hostfit/test/harness/tools"
)

// bench is what the suites share.
type bench struct {
	hostfit string
	// nfd is the folder with NFD's programs and CRDs, or "".
	nfd string
	// nfdRules is a file of NodeFeatureRules, or "".
	nfdRules string
	// npd is the folder with node-problem-detector and its config folder, or "".
	npd string
	// baseline is another build of hostfit, or "".
	baseline string
	dir      string
	samples  int
	idle     time.Duration
	soak     time.Duration
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	b := &bench{}
	flag.StringVar(&b.nfd, "nfd", "", "a folder with static nfd-worker, nfd-master and nfd-topology-updater, and nfd-api-crds.yaml")
	flag.StringVar(&b.nfdRules, "nfd-rules", "", "a file of NodeFeatureRules for the parity suite")
	flag.StringVar(&b.npd, "npd", "", "a folder with a static node-problem-detector and its config folder")
	flag.StringVar(&b.baseline, "baseline", "", "another build of hostfit, which the suites cluster and guest time too")
	flag.IntVar(&b.samples, "samples", 25, "how many times to take each timing")
	flag.DurationVar(&b.idle, "idle", 4*time.Minute, "how long to watch the idle programs")
	flag.DurationVar(&b.soak, "soak", time.Hour, "how long the soak suite runs")
	only := flag.String("only", "inspect,cluster,gate,idle,guest,stack,scale,limits,largest,controller,rollout,topology,health,health-guest", "the suites to run; there are also parity and soak")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var err error
	if b.hostfit, err = tools.Hostfit(ctx); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "hostfit-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)

	suites := map[string]func(context.Context) error{
		"inspect": b.inspect, "cluster": b.cluster, "idle": b.idling, "guest": b.guest, "scale": b.scale, "limits": b.limits,
		"controller": b.controller, "rollout": b.rollout, "topology": b.topology, "parity": b.parity, "soak": b.soaking,
		"health": b.health, "health-guest": b.healthGuest, "gate": b.gate, "stack": b.stack, "largest": b.largest,
	}
	for name := range strings.SplitSeq(*only, ",") {
		suite, found := suites[name]
		if !found {
			return fmt.Errorf("there is no suite %q", name)
		}
		fmt.Printf("\n## %s\n\n", name)
		if suiteErr := suite(ctx); suiteErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, suiteErr))
		}
	}
	return err
}

// host writes a made-up host once, and gives its root.
func (b *bench) host(name string, host fakehost.Host) (string, error) {
	root := filepath.Join(b.dir, name)
	if _, err := os.Stat(root); err == nil {
		return root, nil
	}
	return root, host.Write(root)
}

// file writes a file, and gives its path.
func (b *bench) file(name, content string) (string, error) {
	path := filepath.Join(b.dir, name)
	return path, os.WriteFile(path, []byte(content), 0o600)
}

// median takes a timing several times, after one that warms the caches.
func median(samples int, take func() (time.Duration, error)) (time.Duration, error) {
	times := make([]time.Duration, samples+1)
	for i := range times {
		var err error
		if times[i], err = take(); err != nil {
			return 0, err
		}
	}
	return middle(times[1:]), nil
}

func middle(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func timed(work func() error) (time.Duration, error) {
	began := time.Now()
	err := work()
	return time.Since(began), err
}
