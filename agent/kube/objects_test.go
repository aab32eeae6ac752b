package kube

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"hostfit.dev/hostfit/agent/api"
)

func TestADeletedObjectCountsForTenSeconds(t *testing.T) {
	start, last := time.Unix(1000, 0), &Objects{}
	for _, step := range []struct {
		second       int
		listed, want string
	}{
		{0, "ab", "ab"},
		{20, "b", "ab"},
		{22, "ab", "ab"}, // Created again.
		{25, "b", "ab"},
		{34, "", "ab"},
		{35, "", "b"},
		{44, "", ""},
	} {
		next := &Objects{}
		for _, name := range step.listed {
			object := &api.Object{}
			object.Name = string(name)
			next.Items = append(next.Items, object)
		}
		next.follow(last, start.Add(time.Duration(step.second)*time.Second))
		var names []string
		for _, item := range next.Items {
			names = append(names, item.Name)
		}
		got := strings.Join(names, "")
		if last = next; got != step.want {
			t.Errorf("at %d s: %q, want %q", step.second, got, step.want)
		}
	}
}

func TestOnlyARefusalOrAMissingCRDIsReported(t *testing.T) {
	forbidden := fmt.Errorf("list: %w", apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no role")))
	for err, temporary := range map[error]bool{forbidden: false, ErrNoCRD: false, errStarting: true, errors.New("connection refused"): true} {
		objects := &Objects{Err: err}
		if objects.follow(&Objects{}, time.Unix(1000, 0)); objects.Temporary != temporary {
			t.Errorf("%v: temporary is %v, want %v", err, objects.Temporary, temporary)
		}
	}
}
