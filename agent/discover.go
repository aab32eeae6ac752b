package agent

import (
	"context"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"hostfit.dev/hostfit/agent/discover"
	"hostfit.dev/hostfit/agent/facts"
)

// hardware keeps the latest scan of the host between passes.
type hardware struct {
	scanner *discover.Scanner
	scan    *facts.Scan
	// stale is set when tuning may have changed a fact since the scan.
	stale bool
	// beforeKubelet is set if the topology exporter had yet to ask kubelet for its facts at the time of the scan.
	beforeKubelet bool
	// retryAt is when to scan again because a probe timed out, and otherwise zero.
	retryAt time.Time
	retries wait.Backoff
}

// planRetry has a probe that timed out tried again well before the next resync, since the host may only have been busy.
func (h *hardware) planRetry(now time.Time, timedOut bool, longest time.Duration) {
	if h.retryAt.IsZero() {
		h.retries = wait.Backoff{Duration: time.Second, Factor: 2, Steps: math.MaxInt, Cap: longest}
	}
	if h.retryAt = (time.Time{}); timedOut {
		h.retryAt = now.Add(h.retries.Step())
	}
}

func (h *hardware) retryDue(now time.Time) bool { return !h.retryAt.IsZero() && !now.Before(h.retryAt) }

// discover gives the host's facts, and scans for them only if there is a reason to. The pointer stays the same until
// the next scan.
func (a *agent) discover(ctx context.Context, readHost bool) *facts.Scan {
	h := &a.hardware
	if readHost || h.scan == nil || h.stale || h.beforeKubelet && !a.Topology.Starting() || slices.ContainsFunc(h.scan.Omitted, a.needsFact) {
		h.beforeKubelet = a.Topology.Starting()
		scan := a.Topology.AddFacts(h.scanner.Scan(ctx, a.needsFact))
		h.scan, h.stale = &scan, false
		h.planRetry(time.Now(), h.scanner.TimedOut(), a.Resync)
	}
	return h.scan
}

// needsFact reports whether anything reads the fact at a path. Costly probes run only then.
func (a *agent) needsFact(path string) bool {
	if path == facts.HealthPath {
		return false // It has a stage of its own.
	}
	return a.catalog.Wants(path) || a.Extension != nil && a.Extension.Wants(path)
}
