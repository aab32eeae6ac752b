package commands_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"hostfit.dev/hostfit/hostpaths/fakehost"
	cp "hostfit.dev/hostfit/test/harness/controlplane"
)

// newLargeSite has real agents publish on three hosts, and copies their Nodes, reports and pods up to a count.
// One node in a hundred has GPUs. The pod "trainer" fits nowhere, and the pod "anywhere" on all other nodes.
func newLargeSite(tb testing.TB, count int, options cp.Options) (*site, user) {
	ctx, s := tb.Context(), newSite(tb, options)
	cp.Must(tb, s.Install(ctx))
	s.addHost(tb, "db", fakehost.TwoSocket(), map[string]string{"pool": "db"})
	s.addHost(tb, "gpu", fakehost.GPU(), nil)
	s.addHost(tb, "web", fakehost.Small(), map[string]string{"pool": "web"})
	s.startAgents(tb)
	viewer := s.as(s.viewer(tb))
	cp.Must(tb, s.Apply(ctx, fleetObjects), viewer.run(tb, "", "status", "--wait", "--timeout=3m").is(0))

	templates := map[string]cp.NodeTemplate{}
	for name, agent := range s.agents {
		agent.Kill()
		template, err := s.ReadNodeTemplate(ctx, name, 10, 20)
		cp.Must(tb, err)
		templates[name] = template
	}
	err := s.CopyNodes(ctx, count-len(templates), func(i int) (string, cp.NodeTemplate) {
		i += len(templates)
		kind := []string{"web", "web", "db"}[i%3]
		if i%100 == 0 {
			kind = "gpu"
		}
		return fmt.Sprintf("%s-%04d", kind, i), templates[kind]
	})
	cp.Must(tb, err,
		s.Apply(ctx, pod("trainer", "nodeSelector: {hostfit.dev/accelerated: 'true'}, "+asking("cpu: 4"))),
		s.Apply(ctx, pod("anywhere", "nodeName: web, "+asking("cpu: 1"))))
	return s, viewer
}

// BenchmarkLargeCluster times the whole command, from the start of its process, on 5,000 Nodes, reports and agent pods.
func BenchmarkLargeCluster(b *testing.B) {
	s, viewer := newLargeSite(b, 5000, cp.Options{APIServerFlags: []string{"--audit-log-path="}})
	for _, c := range []struct {
		name, command, input string
		code                 int
		want                 string
	}{
		{"why-pending-pod", "why pod/trainer", "", 0, "fits on 0 of 5000 nodes"},
		{"why-pod-that-fits-anywhere", "why pod/anywhere", "", 0, "fits on 4950 of 5000 nodes"},
		{"why-profile", "why tuningprofile/database", "", 0, "verified"},
		{"why-rule", "why noderule/reserve-gpus", "", 0, "reserve-gpus"},
		{"status", "status", "", 0, "5000 nodes"},
		{"plan", "plan --cluster -f -", rule("big", `when: "cpu.sockets > 1", labels: {hostfit.dev/big: "true"}`), 2, "added label hostfit.dev/big"},
	} {
		b.Run(c.name, func(b *testing.B) {
			own, server := 0.0, s.serverCPU(b)
			for b.Loop() {
				r := viewer.run(b, c.input, strings.Fields(c.command)...)
				cp.Must(b, r.is(c.code, c.want))
				own += r.cpu.Seconds()
			}
			b.ReportMetric(own/float64(b.N), "cpu-s/op")
			b.ReportMetric((s.serverCPU(b)-server)/float64(b.N), "apiserver-cpu-s/op")
		})
	}
}

func (s *site) serverCPU(b *testing.B) (seconds float64) {
	metrics, err := s.Kubectl(b.Context(), "get", "--raw", "/metrics")
	cp.Must(b, err)
	_, value, _ := strings.Cut(metrics, "\nprocess_cpu_seconds_total ")
	_, err = fmt.Sscan(value, &seconds)
	cp.Must(b, err)
	return seconds
}

func TestFleetCommandsReadInPagesAndOnlySummaries(t *testing.T) {
	t.Parallel()
	s, viewer := newLargeSite(t, 510, cp.Options{AuditResponses: true})
	audit := s.Audit()
	cp.Must(t,
		viewer.run(t, "", "why", "pod/trainer").is(0, "fits on 0 of 510 nodes", "Smallest fix, which opens gpu, gpu-0100, gpu-0200 and 3 more"),
		viewer.run(t, "", "status").is(0, "510 nodes", "database Complete 168 168", "reserve-gpus 6"),
		viewer.run(t, rule("big", `when: "cpu.sockets > 1"`), "plan", "--cluster", "-f", "-").is(0, "NodeRule/big 174 of 510"))

	cp.Eventually(t, func() error {
		all, err := audit.Requests()
		cp.Must(t, err)
		pages, reportBytes := map[string]int{}, 0
		for _, request := range all {
			address, err := url.Parse(request.URI)
			cp.Must(t, err, cp.Want(request.Verb == "get" || request.Verb == "list" && address.Query().Has("limit"), "neither a get nor a page: %v", request))
			if request.Verb == "list" {
				pages[request.Resource]++
			}
			if request.Resource == "nodereports" {
				reportBytes += request.Received
			}
		}
		// Each of the three commands takes two pages. The plan also takes one report for the allowed prefixes.
		// A report's metadata has about 1,600 bytes, and the whole of it several times that.
		return cp.Want(pages["nodes"] == 3*2 && pages["nodereports"] == 3*2+1 && reportBytes > 0 && reportBytes < 3*510*2000,
			"the pages are %v, and reports took %d bytes", pages, reportBytes)
	})
}
