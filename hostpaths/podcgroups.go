package hostpaths

import "slices"

// PodClass is a class of pods, as the patterns of their containers' cgroups under cgroup v2. There is a pattern for
// each of kubelet's cgroup drivers, systemd and cgroupfs.
type PodClass [2]string

var (
	// GuaranteedPods may have CPUs and memory of their own.
	GuaranteedPods = PodClass{"kubepods.slice/kubepods-pod*.slice/*", "kubepods/pod*/*"}
	// SharingPods are the Burstable and BestEffort ones, which run on kubelet's shared pool of CPUs.
	SharingPods = PodClass{"kubepods.slice/kubepods-b*.slice/*.slice/*.scope", "kubepods/b*/pod*/[0-9a-f][0-9a-f][0-9a-f]*"}
)

// ContainerSettings gives the distinct values that a cgroup file has in the containers of a class of pods. It leaves
// out a file that is empty or cannot be read, as when its container has just ended.
func (r *Root) ContainerSettings(class PodClass, file string) []string {
	var values []string
	for _, pattern := range class {
		names, _ := r.Glob("sys/fs/cgroup/" + pattern + "/" + file)
		for _, name := range names {
			if value, _ := r.Read(name); value != "" {
				values = append(values, value)
			}
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}
