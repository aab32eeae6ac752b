package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/hostpaths/fakehost"
	cp "hostfit.dev/hostfit/test/harness/controlplane"
)

const siteMessage = "this site does not allow that"

// sitePolicy installs an admission policy that lets the agents make only those writes to some resources for which an
// expression holds. It returns once the policy is in force, and gives a function that removes it.
func sitePolicy(t *testing.T, resources, expression string) (remove func()) {
	t.Helper()
	manifest := fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: site}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: [configmaps, %s], operations: [CREATE, UPDATE]}]
  validations:
    - expression: request.name != %q
    - expression: >-
        !request.userInfo.username.endsWith(":hostfit") || %s
      message: %s
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: site}
spec: {policyName: site, validationActions: [Deny]}
`, resources, "probe", expression, siteMessage)
	awaitInForce := func(want bool) {
		cp.Must(t, cp.Poll(context.Background(), func() error {
			_, err := plane.Kubectl(context.Background(), "create", "configmap", "probe", "--dry-run=server")
			return cp.Want((err != nil) == want, "probing the policy: %v", err)
		}))
	}
	cp.Must(t, plane.Apply(t.Context(), manifest))
	remove = sync.OnceFunc(func() {
		cp.Must(t, plane.Delete(context.Background(), manifest))
		awaitInForce(false)
	})
	t.Cleanup(remove)
	awaitInForce(true)
	return remove
}

// wantRefusals waits until the report names just these keys as refused by the site's policy.
func (h *host) wantRefusals(keys ...string) {
	h.t.Helper()
	h.wantReport(func(r *api.NodeReport) error {
		var got []string
		for _, refusal := range r.Status.Refusals {
			if strings.Contains(refusal.Message, siteMessage) {
				got = append(got, refusal.Key)
			}
		}
		shown := len(keys) == 0 || r.Labels[api.StateLabel] == string(api.NodeDegraded) && strings.Contains(r.Status.Message, siteMessage)
		return cp.Want(slices.Equal(got, keys) && shown, "%s, with the refusals %v", r.Status.Message, r.Status.Refusals)
	})
}

func TestARefusedTaintFailsAloneAndIsShown(t *testing.T) {
	begin(t)
	remove := sitePolicy(t, "nodes", `object.spec.?taints.orValue([]).all(t, t.key != "hostfit.dev/refused")`)
	applyProfile(t, "database", `nodes: {matchLabels: {pool: db}}, sysctl: {vm.swappiness: 1}`)
	applyRule(t, "both", `when: "true", labels: {hostfit.dev/fine: "true"},
		taints: [{key: hostfit.dev/refused, effect: NoSchedule}, {key: hostfit.dev/fine, effect: NoSchedule}]`)
	h := newHost(t, "node", fakehost.Small(), inPool).start()
	h.wantLabel(api.ProfileLabelPrefix+"database", "true")
	h.wantLabel("hostfit.dev/fine", "true")
	h.wantTaints("hostfit.dev/fine")
	h.wantProfile("database", api.ProfileVerified, "")
	h.wantRefusals("taint hostfit.dev/refused:NoSchedule")
	h.wantOneEvent("WriteRefused")
	if status, _ := plane.Hostfit(t.Context(), "status"); !strings.Contains(status, "refuses") {
		t.Errorf("status hides the refusal:\n%s", status)
	}

	h.editNode(func(n *corev1.Node) { delete(n.Labels, "pool") })
	h.wantFile(swappiness, originalSwappiness)
	h.wantLabel(api.ProfileLabelPrefix+"database", "")

	remove()
	h.wantTaints("hostfit.dev/fine", "hostfit.dev/refused")
	h.wantRefusals()
}

func TestAGateThatCannotBeLiftedHoldsNothingBack(t *testing.T) {
	begin(t)
	gate := corev1.Taint{Key: api.AutoscalerGateTaint, Effect: corev1.TaintEffectNoSchedule}
	remove := sitePolicy(t, "nodes", `has(object.spec.taints)`)
	h := newHost(t, "node", fakehost.Small(), map[string]string{api.ProfileLabelPrefix + "copied": "true"}, gate).start()
	h.wantLabel("hostfit.dev/numa-nodes", "1")
	h.wantLabel(api.ProfileLabelPrefix+"copied", "")
	h.wantRefusals("taint " + gate.Key + ":NoSchedule")
	remove()
	h.wantTaints()
}

func TestARefusedRecordStillLetsKeysGo(t *testing.T) {
	begin(t)
	applyRule(t, "pooled", `when: '"pool" in labels', labels: {hostfit.dev/pooled: "true"}`)
	h := newHost(t, "node", fakehost.Small(), inPool).start()
	h.wantLabel("hostfit.dev/pooled", "true")
	sitePolicy(t, "nodes", `object.metadata.annotations == oldObject.metadata.annotations`)
	h.editNode(func(n *corev1.Node) { delete(n.Labels, "pool") })
	h.wantLabel("hostfit.dev/pooled", "")
	h.wantRefusals("annotation " + api.OwnedAnnotation)
}

func TestARefusedLeaseOrReportIsShown(t *testing.T) {
	begin(t)
	remove := sitePolicy(t, "leases", `false`)
	applyRule(t, "capped", taintAll+`, maxTaintedNodes: 5, labels: {hostfit.dev/fine: "true"}`)
	h := newHost(t, "node", fakehost.Small(), nil).start()
	h.wantLabel("hostfit.dev/fine", "true")
	h.wantRefusals("the Lease that maxTaintedNodes needs")
	h.wantTaints()
	remove()
	h.wantTaints("hostfit.dev/ours")

	cp.Must(t, plane.Events("default").DeleteAll(t.Context()))
	sitePolicy(t, "nodereports", `false`)
	applyRule(t, "another", `when: "true", labels: {hostfit.dev/another: "true"}`)
	h.wantLabel("hostfit.dev/another", "true")
	h.wantOneEvent("WriteRefused")
}

// The agent is stopped when it has taken the taint off and has not yet deleted the Lease, so nothing on the Node points to that.
func TestALeaseLeftByAStoppedAgentIsReleased(t *testing.T) {
	ctx := begin(t)
	applyRule(t, "capped", taintAll+`, maxTaintedNodes: 1`)
	h := newHost(t, "node", fakehost.Small(), nil).start()
	h.wantTaints("hostfit.dev/ours")
	wantLeases := func(count int) {
		t.Helper()
		h.eventually(func() error {
			leases, err := plane.Kubectl(ctx, "get", "leases", "-n", cp.Namespace, "-l", api.LeaseLabel+"="+api.LeaseTaint, "-o", "name")
			return errors.Join(err, cp.Want(len(strings.Fields(leases)) == count, "the taints' Leases are %q, want %d", leases, count))
		})
	}
	h.agent.Kill()
	h.editNode(func(n *corev1.Node) {
		n.Spec.Taints = nil
		delete(n.Annotations, api.OwnedAnnotation)
	})
	applyRule(t, "capped", `when: "false", labels: {hostfit.dev/other: "true"}`)
	wantLeases(1)
	h.start()
	wantLeases(0)
}

func TestTheStatedLimitsFitTheNode(t *testing.T) {
	begin(t)
	entries := func(rule, valueLength int) string {
		var all []string
		for i := range 100 {
			all = append(all, fmt.Sprintf("hostfit.dev/%s: %s", fmt.Sprintf("r%02d-%059d", rule, i), strings.Repeat("v", valueLength)))
		}
		return "{" + strings.Join(all, ", ") + "}"
	}
	for i := range 20 {
		applyRule(t, fmt.Sprint("labels-", i), `when: '"pool" in labels', labels: `+entries(i, 63))
	}
	applyRule(t, "annotations", `when: '"pool" in labels', annotations: `+entries(0, 1024))
	h := newHost(t, "node", fakehost.Small(), inPool).start()
	wantCounts := func(labels, annotations int) {
		count := func(entries map[string]string) (n int) {
			for key := range entries {
				if strings.HasPrefix(key, "hostfit.dev/r") {
					n++
				}
			}
			return n
		}
		h.eventually(func() error {
			node := h.node()
			got := [2]int{count(node.Labels), count(node.Annotations)}
			return cp.Want(got == [2]int{labels, annotations}, "labels and annotations: %v", got)
		})
	}
	wantCounts(2000, 100)
	if size := len(h.node().Annotations[api.OwnedAnnotation]); size > 32<<10 {
		t.Errorf("the record has %d bytes", size)
	}

	// An agent that has only the record to go by still knows them as its own.
	h.agent.Kill()
	h.editNode(func(n *corev1.Node) { delete(n.Labels, "pool") })
	h.start()
	wantCounts(0, 0)
}

func TestARefusedLabelDoesNotKeepAnUninstalledHostTuned(t *testing.T) {
	begin(t)
	h := tunedHost(t)
	sitePolicy(t, "nodes", `"profile.hostfit.dev/database" in object.metadata.labels`)
	h.editNode(func(n *corev1.Node) { n.Annotations[api.UninstallAnnotation] = api.UninstallRestore })
	h.wantFile(swappiness, originalSwappiness)
	h.eventually(func() error {
		return cp.Want(h.node().Annotations[api.UninstalledAnnotation] == api.UninstallDone, "the agent has not answered")
	})
}
