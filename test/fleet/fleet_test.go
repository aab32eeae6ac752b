package fleet

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"hostfit.dev/hostfit/agent"
	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/kube"
	"hostfit.dev/hostfit/agent/server"
	"hostfit.dev/hostfit/hostpaths"
	"hostfit.dev/hostfit/hostpaths/fakehost"
	cp "hostfit.dev/hostfit/test/harness/controlplane"
)

var (
	fullSize = flag.Int("agents", 300, "the size of the large fleet, which -short halves")
	verbose  = flag.Bool("agent-logs", false, "print the agents' logs")
)

// shared is the plane of every test that upsets only its own nodes and profiles.
var shared *cp.Plane

var installShared = sync.OnceValues(func() (observer, error) { return install(context.Background(), shared) })

func install(ctx context.Context, plane *cp.Plane) (observer, error) {
	if err := plane.Install(ctx); err != nil {
		return observer{}, err
	}
	return observe(ctx, plane)
}

func TestMain(m *testing.M) {
	// The tests mostly wait, so they run side by side however few CPUs there are.
	_ = flag.Set("test.parallel", "32")
	klog.SetSlogLogger(slog.New(slog.DiscardHandler))
	cp.Main(m, &shared, cp.Options{})
}

const (
	knob     = "proc/sys/vm/swappiness"
	original = "60"
	// twin is a knob that on a faulty host is the same file as knob, so that a profile which sets both cannot read back.
	twin = "proc/sys/vm/vfs_cache_pressure"
)

// fleet is a pool of nodes, and a profile of the same name that selects it.
type fleet struct {
	*cp.Plane
	observer
	t    *testing.T
	name string
	// dir holds the hosts, and is removed only after their agents have stopped.
	dir   string
	nodes []*node
}

// node is a made-up host with its agent.
type node struct {
	name, dir string
	config    *rest.Config
	resync    time.Duration
	// cutOff, if set, says whether the agent's requests fail now.
	cutOff atomic.Pointer[func() bool]

	// cutAt is when a value was last seen to cut it off.
	cutAt atomic.Int64
	// ahead is how far the clock of its rollouts is set forward.
	ahead atomic.Int64

	monitor *server.Monitor
	stop    func()
}

// newFleet makes a pool on the shared plane.
func newFleet(t *testing.T, name string) *fleet {
	watching, err := installShared()
	cp.Must(t, err)
	return newPool(t, shared, watching, name)
}

// newCluster makes a pool on a plane of its own.
func newCluster(t *testing.T, options cp.Options) *fleet {
	plane := cp.New(t, options)
	watching, err := install(t.Context(), plane)
	cp.Must(t, err)
	return newPool(t, plane, watching, "p")
}

func newPool(t *testing.T, plane *cp.Plane, watching observer, name string) *fleet {
	f := &fleet{Plane: plane, observer: watching, t: t, name: name, dir: t.TempDir()}
	t.Cleanup(func() {
		for _, n := range f.nodes {
			n.stop()
		}
	})
	return f
}

func (f *fleet) nodeName(number int) string { return fmt.Sprintf("%s-%03d", f.name, number) }

// grow registers more Nodes, starts their agents and waits for their reports.
func (f *fleet) grow(count int, resync time.Duration, taints ...corev1.Taint) []*node {
	return f.growWith(count, resync, func(*fakehost.Host, *corev1.Node) {}, taints...)
}

// growWith is grow with a change to each host and its Node.
func (f *fleet) growWith(count int, resync time.Duration, change func(*fakehost.Host, *corev1.Node), taints ...corev1.Taint) []*node {
	added := make([]*node, count)
	var group errgroup.Group
	group.SetLimit(8)
	for i := range added {
		name := f.nodeName(len(f.nodes) + i)
		n := &node{name: name, dir: filepath.Join(f.dir, name), resync: resync, stop: func() {}}
		added[i] = n
		group.Go(func() (err error) {
			host := fakehost.Small()
			host.Name, host.CoresPerSocket, host.ThreadsPerCore, host.NICs, host.Disks, host.PodLinks = n.name, 1, 1, nil, nil, 0
			object := cp.NewNode(n.name, map[string]string{"name": n.name, "pool": f.name}, taints...)
			change(&host, object)
			if err = host.Write(n.dir); err != nil {
				return err
			}
			if _, err = f.Nodes().Create(f.t.Context(), object); err != nil {
				return err
			}
			if n.config, err = f.AgentConfig(f.t.Context(), n.name); err != nil {
				return err
			}
			return n.start()
		})
	}
	err := group.Wait()
	f.nodes = append(f.nodes, added...)
	cp.Must(f.t, err)
	f.await(func(s states) error { return cp.Want(len(s) == len(f.nodes), "%d reports", len(s)) })
	return added
}

// connect makes a client such as the node's agent has.
func (n *node) connect() (*kube.Client, error) {
	config := rest.CopyConfig(n.config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return link{n, next} })
	if err := kube.TolerateStartup(config); err != nil {
		return nil, err
	}
	return kube.New(config)
}

func (n *node) start() error {
	client, err := n.connect()
	if err != nil {
		return err
	}
	root, err := hostpaths.Open(n.dir)
	if err != nil {
		return err
	}
	log := slog.New(slog.DiscardHandler)
	if *verbose {
		log = slog.New(slog.NewTextHandler(os.Stderr, nil)).With("node", n.name)
	}
	n.monitor = server.New("test", n.resync)
	options := agent.Options{
		NodeName: n.name, Namespace: cp.Namespace, Client: client, Root: root, Resync: n.resync, Monitor: n.monitor, Log: log,
		RolloutClock: func() time.Time { return time.Now().Add(time.Duration(n.ahead.Load())) },
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		defer root.Close()
		_ = agent.Run(ctx, options)
	})
	n.stop = func() { cancel(); running.Wait() }
	return nil
}

// skip sets the clock of the node's rollouts forward. The agent notices in its next pass.
func (n *node) skip(span time.Duration) { n.ahead.Add(int64(span)) }

// skip sets a node's clock forward, and wakes its agent.
func (f *fleet) skip(n *node, span time.Duration) {
	n.skip(span)
	cp.Must(f.t, f.Nodes().Patch(f.t.Context(), n.name, fmt.Sprintf(`{"metadata": {"annotations": {"ahead": "%d"}}}`, n.ahead.Load())))
}

// link is a node's network.
type link struct {
	*node
	next http.RoundTripper
}

func (l link) RoundTrip(request *http.Request) (*http.Response, error) {
	if down := l.cutOff.Load(); down != nil && (*down)() {
		return nil, fmt.Errorf("%s has no route to the API server", l.name)
	}
	return l.next.RoundTrip(request)
}

// churn stops agents at random, in the middle of whatever they do, and starts them again, until it is told to end.
func (f *fleet) churn() (end func()) {
	ctx, cancel := context.WithCancel(f.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		for random := rand.New(rand.NewPCG(1, 2)); ctx.Err() == nil; time.Sleep(250 * time.Millisecond) {
			n := f.nodes[random.IntN(len(f.nodes))]
			if n.stop(); n.start() != nil {
				f.t.Error("cannot start", n.name)
			}
		}
	})
	end = func() { cancel(); running.Wait() }
	f.t.Cleanup(end)
	return end
}

func (n *node) value() string {
	text, _ := os.ReadFile(filepath.Join(n.dir, knob))
	return strings.TrimSpace(string(text))
}

func (n *node) written(t *testing.T) time.Time {
	info, err := os.Stat(filepath.Join(n.dir, knob))
	cp.Must(t, err)
	return info.ModTime()
}

func (n *node) makeFaulty(t *testing.T) {
	cp.Must(t, os.Remove(filepath.Join(n.dir, twin)), os.Link(filepath.Join(n.dir, knob), filepath.Join(n.dir, twin)))
}

func (n *node) mend(t *testing.T) {
	cp.Must(t, os.Remove(filepath.Join(n.dir, twin)), os.WriteFile(filepath.Join(n.dir, twin), []byte("100\n"), 0o600))
}

// tune applies the pool's profile with a spec in YAML's flow style.
func (f *fleet) tune(format string, args ...any) { f.tuneAs(f.name, format, args...) }

// tuneAs applies a further profile to the pool.
func (f *fleet) tuneAs(name, format string, args ...any) {
	f.apply(api.KindTuningProfile, name, "nodes: {matchLabels: {pool: "+f.name+"}}, "+fmt.Sprintf(format, args...))
}

func (f *fleet) remove(kind, name string) {
	cp.Must(f.t, f.Delete(f.t.Context(), "---\n"+object(kind, name, "")))
}

func object(kind, name, spec string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s}}", api.APIVersion, kind, name, spec)
}

func (f *fleet) apply(kind, name, spec string) {
	cp.Must(f.t, f.Apply(f.t.Context(), "---\n"+object(kind, name, spec)))
}
