package publish

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/claim"
	"hostfit.dev/hostfit/agent/facts"
	"hostfit.dev/hostfit/tuning/engine"
)

func drawEntries(t *rapid.T, name string) map[claim.Key]string {
	keys := []claim.Key{
		{Kind: claim.KindLabel, Name: "a"}, {Kind: claim.KindLabel, Name: "b"}, {Kind: claim.KindAnnotation, Name: "a"}, {Kind: claim.KindResource, Name: "a"},
		{Kind: claim.KindTaint, Name: "a", Effect: corev1.TaintEffectNoSchedule}, {Kind: claim.KindTaint, Name: "a", Effect: corev1.TaintEffectNoExecute},
	}
	return rapid.MapOf(rapid.SampledFrom(keys), rapid.SampledFrom([]string{"1", "2"})).Draw(t, name)
}

func outputWith(entries map[claim.Key]string) (out claim.Output) {
	for key, value := range entries {
		out.Put(key, value)
	}
	return out
}

func nodeWith(entries map[claim.Key]string) *corev1.Node {
	out, node := outputWith(entries), &corev1.Node{}
	node.Labels, node.Annotations, node.Status.Capacity = out.Labels, out.Annotations, corev1.ResourceList{}
	for name, amount := range out.Resources {
		node.Status.Capacity[corev1.ResourceName(name)] = resource.MustParse(amount)
	}
	for _, taint := range out.Taints {
		node.Spec.Taints = append(node.Spec.Taints, taint.Core())
	}
	return node
}

// stored gives a record as it is read back from a Node's annotation.
func stored(t rapid.TB, node *corev1.Node, record claim.Record) claim.Record {
	if len(record) > 0 {
		metav1.SetMetaDataAnnotation(&node.ObjectMeta, api.OwnedAnnotation, record.Encode())
	}
	read, err := claim.ReadRecord(node)
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestMergingSettlesAndNeverTouchesWhatIsSomeoneElses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		foreign := drawEntries(t, "foreign")
		entries := maps.Clone(foreign)
		var record claim.Record
		publish := func(claims []claim.Claim) Merged {
			merged := Merge(nodeWith(entries), record, claims, claim.Output{})
			for _, change := range merged.Changes {
				if entries[change.Key] = change.To; change.Removed {
					delete(entries, change.Key)
				}
			}
			record = stored(t, nodeWith(entries), merged.Record)
			return merged
		}

		for range 3 {
			first, second := drawEntries(t, "first"), drawEntries(t, "second")
			claims := []claim.Claim{{Source: "rule/a", Output: outputWith(first)}, {Source: "rule/b", Output: outputWith(second)}}
			merged := publish(claims)
			want := maps.Clone(second)
			maps.Copy(want, first)
			maps.Copy(want, foreign)
			if diff := cmp.Diff(want, entries); diff != "" {
				t.Fatal(diff)
			}
			if again := publish(claims); len(again.Changes) > 0 || again.Record.Encode() != merged.Record.Encode() {
				t.Fatalf("a second pass changed %v", again)
			}
		}
		if publish(nil); !maps.Equal(entries, foreign) || record != nil {
			t.Fatalf("withdrawing left %v and %v, not %v", entries, record, foreign)
		}
	})
}

func TestAKeyThatSomeoneHasTakenOverIsNotRemoved(t *testing.T) {
	for _, kind := range []claim.Kind{claim.KindLabel, claim.KindAnnotation} {
		key := claim.Key{Kind: kind, Name: "a"}
		node := nodeWith(map[claim.Key]string{key: "theirs"})
		record := stored(t, node, claim.Record{{Source: "rule/a", Output: outputWith(map[claim.Key]string{key: "ours"})}})
		if merged := Merge(node, record, nil, claim.Output{}); merged.Changes != nil || merged.Record != nil {
			t.Errorf("%s: got %+v", kind, merged)
		}
	}
}

func TestAProfilesLabelIsHostfitsWhoeverSetIt(t *testing.T) {
	label := func(profile string) claim.Key {
		return claim.Key{Kind: claim.KindLabel, Name: api.ProfileLabelPrefix + profile}
	}
	node := nodeWith(map[claim.Key]string{label("verified"): "true", label("failed"): "true"})
	claims := []claim.Claim{{Source: "profile/verified", Output: outputWith(map[claim.Key]string{label("verified"): "true"})}}
	merged := Merge(node, nil, claims, claim.Output{})
	if got := fmt.Sprint(merged.Changes); got != "[removed label profile.hostfit.dev/failed]" || len(merged.Record) != 1 {
		t.Errorf("%s, owning %v", got, merged.Record)
	}
}

func TestARuleThatDoesNotFitTheAnnotationsFailsAlone(t *testing.T) {
	large := func(name string) claim.Claim {
		c := claim.Claim{Source: claim.From(claim.Rule, name)}
		for i := range 100 {
			c.Put(claim.Key{Kind: claim.KindAnnotation, Name: fmt.Sprint("hostfit.dev/", name, i)}, strings.Repeat("x", claim.MaxAnnotationBytes))
		}
		return c
	}
	small := claim.Claim{Source: "rule/small", Output: claim.Output{Labels: map[string]string{"hostfit.dev/small": "true"}}}
	older := Merge(&corev1.Node{}, nil, []claim.Claim{large("b"), large("c")}, claim.Output{})
	node := nodeWith(older.Owned().Entries())
	if size := len(older.Record.Encode()); len(older.Conflicts) > 0 || size > 4<<10 {
		t.Fatalf("a record of %d bytes, and %v", size, older.Conflicts)
	}
	merged := Merge(node, stored(t, node, older.Record), []claim.Claim{large("a"), large("b"), large("c"), small}, claim.Output{})
	if got := fmt.Sprint(merged.Changes); got != "[added label hostfit.dev/small=true]" || len(merged.Conflicts) != 1 || merged.Conflicts[0].Source != "rule/a" {
		t.Errorf("%s, and %v", got, merged.Conflicts)
	}
}

func TestAKeyThatIsNoLongerAllowedBlocksNothing(t *testing.T) {
	labels := map[claim.Key]string{{Kind: claim.KindLabel, Name: "example.com/a"}: "1", {Kind: claim.KindLabel, Name: "hostfit.dev/a"}: "1"}
	const reported, givenUp = "map[example.com/a:1] 1", "map[] 0"
	for _, c := range []struct {
		source       claim.Source
		hasExtension bool
		want         string
	}{
		{"rule/a", false, reported},
		{"NodeFeatureRule/a/b", true, reported},
		{"NodeFeatureRule/a/b", false, givenUp},
	} {
		node := nodeWith(labels)
		node.Annotations = map[string]string{api.OwnedAnnotation: claim.Record{{Source: c.source, Output: outputWith(labels)}}.Encode()}
		_, merged, err := NewNodeWriter(nil, nil).plan(node, Desired{Allows: claim.Policy{}.Allows, HasExtension: c.hasExtension})
		got := fmt.Sprint(merged.Changes, merged.Record.Find(c.source).Labels, len(merged.Conflicts))
		if err != nil || got != "[removed label hostfit.dev/a] "+c.want {
			t.Errorf("%+v: %s, %v", c, got, err)
		}
	}
}

func TestAReportFitsHoweverMuchThereIsToSay(t *testing.T) {
	var status api.NodeReportStatus
	var knobs []engine.Knob
	for i := range 100 {
		reason := strings.Repeat("because ", 20)
		status.Rules = append(status.Rules, api.RuleVerdict{Name: fmt.Sprint("matching-", i), State: api.RuleMatched, Reason: reason})
		status.Rules = append(status.Rules, api.RuleVerdict{Name: fmt.Sprint("missing-", i), State: api.RuleNotMatched, Reason: reason})
	}
	for i := range 2000 {
		value := fmt.Sprint(i % 500)
		knobs = append(knobs, engine.Knob{Key: fmt.Sprint("cpu", i), Profile: "p", State: engine.Verified, Wanted: value, Current: value})
	}
	broken := api.RuleVerdict{Name: "broken", State: api.RuleInvalid, Reason: "spec.when: undefined field"}
	status.Rules = append(status.Rules, broken)
	status.Knobs = FoldKnobs(append(knobs, engine.Knob{Key: "vm.swappiness", Profile: "p", State: engine.Contested, Wanted: "1", Current: "60"}))

	short := Shorten(NewReport("node", &facts.Scan{}, api.Evaluated{}, api.RolloutSummary{}, status))
	data, _ := json.Marshal(short)
	want := []api.KnobGroup{
		{Keys: []string{"vm.swappiness"}, Profile: "p", State: "Contested", Wanted: "1", Current: "60"},
		{Keys: []string{"cpu0"}, More: 1999, Profile: "p", State: "Verified"},
	}
	if diff := cmp.Diff(want, short.Status.Knobs); diff != "" {
		t.Error(diff)
	}
	if len(data) > reportBudget || !slices.Contains(short.Status.Rules, broken) || len(short.Status.Shortened) == 0 {
		t.Errorf("%d bytes, shortened by %q", len(data), short.Status.Shortened)
	}
}
