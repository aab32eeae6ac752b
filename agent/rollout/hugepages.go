package rollout

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"hostfit.dev/hostfit/agent/api"
)

// advertised compares the kernel's huge pages, in bytes by page size, with the
// Node's capacity. Kubelet counts them only when it starts, and until it has, no pod can ask for them.
func advertised(allocated map[int64]int64, node *corev1.Node) (counts []api.HugepageCount, shortfall string) {
	if node == nil {
		return nil, ""
	}
	for _, size := range slices.Sorted(maps.Keys(allocated)) {
		name := corev1.ResourceHugePagesPrefix + resource.NewQuantity(size, resource.BinarySI).String()
		capacity := node.Status.Capacity[corev1.ResourceName(name)]
		count := api.HugepageCount{Resource: name, Allocated: allocated[size] / size, Advertised: capacity.Value() / size}
		counts = append(counts, count)
		if count.Advertised != count.Allocated && shortfall == "" {
			shortfall = fmt.Sprintf("%d pages of %s are allocated and the Node advertises %d, since kubelet counts them only when it starts: "+
				"restart kubelet, and for later boots install hostfit's boot unit or add hugepagesz=%dK hugepages=%d to the kernel's command line",
				count.Allocated, name, count.Advertised, size>>10, count.Allocated)
		}
	}
	return counts, shortfall
}
