package fleet

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/kube"
	cp "hostfit.dev/hostfit/test/harness/controlplane"
)

const (
	marked   = "hostfit.dev/marked"
	markRule = `when: "true", labels: {hostfit.dev/marked: "true"}, taints: [{key: hostfit.dev/marked, effect: NoSchedule}]`
	byMark   = `nodes: {matchLabels: {hostfit.dev/marked: "true"}}, sysctl: {vm.swappiness: 1}, rollout: {soak: 0s}`
)

func TestDeletingTheCRDsAndApplyingAllAgainChangesNothing(t *testing.T) {
	t.Parallel()
	f := newCluster(t, cp.Options{})
	f.grow(4, time.Second)
	applyAll := func() {
		f.apply(api.KindTuningProfile, f.name, byMark)
		f.apply(api.KindNodeRule, "mark", markRule+", maxTaintedNodes: 4")
		f.await(func(s states) error {
			return cp.Want(!slices.ContainsFunc(f.nodes, func(n *node) bool { return s[n.name].Rules[api.RuleMatched] == nil }), "the rule has not matched")
		})
		f.awaitValue("1")
	}
	applyAll()
	tuned := time.Now()
	stopWatching := f.holdNodes()
	restart := func(n *node) {
		n.stop()
		cp.Must(t, n.start())
	}

	f.nodes[0].stop() // This one sleeps through the deletion.
	_, err := f.Kubectl(t.Context(), "delete", "crd", "noderules."+api.Group, "tuningprofiles."+api.Group, "nodereports."+api.Group, "tuningrollouts."+api.Group)
	cp.Must(t, err)
	restart(f.nodes[1])
	cp.Must(t, f.Install(t.Context()), f.nodes[0].start())
	restart(f.nodes[2])
	f.awaitStates(counts{api.ProfileUnknown: 4})
	applyAll()
	for _, n := range f.nodes {
		if n.written(t).After(tuned) {
			t.Errorf("%s was written to", n.name)
		}
	}

	// A real deletion is still obeyed.
	stopWatching()
	f.remove(api.KindNodeRule, "mark")
	cp.Eventually(t, func() error { return cp.Want(len(f.having(original)) == 4, "hosts are still tuned") })
}

func TestAgentsRideOutAnOutage(t *testing.T) {
	t.Parallel()
	f := newCluster(t, cp.Options{})
	f.grow(10, 2*time.Second)
	f.apply(api.KindNodeRule, "mark", markRule+", maxTaintedNodes: 4")
	f.apply(api.KindTuningProfile, f.name, byMark)
	f.awaitValue("1")
	soaker := f.nodes[9]
	f.apply(api.KindTuningProfile, "soaking", "nodes: {matchLabels: {name: "+soaker.name+"}}, priority: 1, sysctl: {vm.swappiness: 2}, rollout: {soak: 1h}")
	f.await(func(s states) error {
		return cp.Want(s[soaker.name].Profiles["soaking"].State == api.ProfileSoaking, "not soaking")
	})

	f.StopAPIServer()
	// This is long enough for the controller to lose its Lease, and for the agents to back off.
	back := time.Now().Add(25 * time.Second)
	f.nodes[0].stop()
	cp.Must(t, os.WriteFile(filepath.Join(f.nodes[0].dir, knob), []byte("99\n"), 0o600), f.nodes[0].start())
	soaker.skip(time.Minute)
	cp.Eventually(t, func() error { return cp.Want(len(f.having("1")) == 10, "the drift or the trial is still there") })
	soaker.skip(-time.Minute)
	for _, n := range f.nodes[1:9] {
		cp.Must(t, os.WriteFile(filepath.Join(n.dir, knob), []byte("99\n"), 0o600))
	}
	cp.Eventually(t, func() error { return cp.Want(len(f.having("1")) == 10, "the drift is still there") })
	for _, n := range f.nodes {
		for _, path := range []string{"/healthz", "/readyz"} {
			response := httptest.NewRecorder()
			if n.monitor.Handler(nil).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "http://localhost"+path, nil)); response.Code != http.StatusOK {
				t.Errorf("%s of %s: %d %s", path, n.name, response.Code, response.Body)
			}
		}
	}
	time.Sleep(time.Until(back))

	audit := f.Audit()
	cp.Must(t, f.StartAPIServer(t.Context()))
	var requests cp.Requests
	var arrivals []time.Time
	cp.Eventually(t, func() (err error) {
		requests, err = audit.Requests()
		arrivals = nil
		for _, n := range f.nodes {
			for _, resource := range []string{"nodes", "noderules", "tuningprofiles", "nodereports"} {
				watches := requests.From(n.name).Where(func(r cp.Request) bool { return r.Verb == "watch" && r.Resource == resource })
				if len(watches) == 0 {
					return fmt.Errorf("%s does not watch %s yet; %w", n.name, resource, err)
				}
				arrivals = append(arrivals, watches[0].Time)
			}
		}
		return cp.Want(soaker.value() == "2", "the trial has not begun again")
	})
	if spread := slices.MaxFunc(arrivals, time.Time.Compare).Sub(slices.MinFunc(arrivals, time.Time.Compare)); spread < 5*time.Second {
		t.Errorf("all came back within %s", spread)
	}
	if writes := requests.Writes().Where(func(r cp.Request) bool { return r.Node != soaker.name }); len(writes) > 0 {
		t.Errorf("nothing had changed, but the agents sent %v", writes)
	}
	if update := f.record("soaking").Update; len(update.Failures) > 0 {
		t.Errorf("the outage counts against the profile: %s", update.Cause)
	}
}

func TestAnAPIServerThatIsStartingRefusesNothing(t *testing.T) {
	t.Parallel()
	f := newCluster(t, cp.Options{})
	n := f.grow(1, time.Hour)[0]
	n.stop()
	n.config.QPS = -1
	client, err := n.connect()
	cp.Must(t, err)

	f.StopAPIServer()
	ctx, stop := context.WithCancel(t.Context())
	var asking sync.WaitGroup
	defer asking.Wait()
	defer stop()
	// The server reads the roles within a moment of listening, so only frequent requests are sure to come before that.
	asking.Go(func() {
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			if _, err := client.Rollouts().List(ctx, metav1.ListOptions{}); kube.IsRefusal(err) {
				t.Errorf("while the API server starts: %v", err)
			}
		}, 2*time.Millisecond)
	})
	cp.Must(t, f.StartAPIServer(ctx))

	if _, err := client.Pods("default").List(ctx, metav1.ListOptions{}); !kube.IsRefusal(err) {
		t.Errorf("the agent's role has no pods, but listing them gives %v", err)
	}
}

func TestARivalLosesNoneOfAThousandEdits(t *testing.T) {
	t.Parallel()
	const edits = 1000
	f := newFleet(t, "rival")
	n := f.grow(1, time.Hour)[0]
	f.apply(api.KindNodeRule, "follow", `when: '"count" in labels', labels: {hostfit.dev/marked: "${labels.count}"},
		taints: [{key: hostfit.dev/marked, value: "${labels.count}", effect: NoSchedule}]`)
	audit := f.Audit()

	// Each edit builds on the one before, so a single lost one shows. And each has the agent write too.
	for i := range edits {
		last, next := fmt.Sprint("example.com/edit-", i-1), fmt.Sprint("example.com/edit-", i)
		cp.Must(t, f.Nodes().Edit(t.Context(), n.name, func(node *corev1.Node) {
			if i > 0 && (!hasTaint(node, last) || node.Labels["count"] != fmt.Sprint(i-1)) || hasTaint(node, fmt.Sprint("example.com/edit-", i-2)) {
				t.Fatalf("edit %d was lost: %v, %v", i-1, node.Spec.Taints, node.Labels)
			}
			node.Labels["count"] = fmt.Sprint(i)
			node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == last })
			node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: next, Effect: corev1.TaintEffectNoSchedule})
		}))
	}
	cp.Eventually(t, func() error {
		node := f.get(n)
		return cp.Want(node.Labels[marked] == fmt.Sprint(edits-1) && len(node.Spec.Taints) == 2, "the Node has %v and %v", node.Labels, node.Spec.Taints)
	})
	requests, err := audit.Requests()
	cp.Must(t, err)
	if patches := requests.Where(func(r cp.Request) bool { return r.Verb == "patch" && r.Node == n.name }); len(patches) < 50 {
		t.Errorf("the agent sent only %d patches, which is no race", len(patches))
	}
}
