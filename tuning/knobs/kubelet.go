package knobs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"hostfit.dev/hostfit/hostpaths"
	"hostfit.dev/hostfit/tuning/spec"
)

// kubeletRunsStatic reports whether there are signs that kubelet has the Static memory manager. It looks at every
// process, so it is only for when huge pages are about to change.
func kubeletRunsStatic(root *hostpaths.Root) bool {
	if policy, known := memoryPolicyOf(root, kubeletArguments(root)); known {
		return policy == staticMemoryPolicy
	}
	return pinsContainerMemory(root)
}

// kubeletArguments is nil where no kubelet process is found, as with k3s.
func kubeletArguments(root *hostpaths.Root) []string {
	entries, _ := root.List("proc")
	for _, pid := range slices.DeleteFunc(entries, func(name string) bool { return !spec.IsCount(name) }) {
		read := func(name string) string {
			text, _ := root.Read("proc/" + pid + "/" + name) // The process may have ended.
			return text
		}
		// Any user can give a process that name.
		if read("comm") == "kubelet" && strings.Contains(read("status"), "\nUid:\t0\t") {
			return strings.Split(read("cmdline"), "\x00")
		}
	}
	return nil
}

// memoryPolicyOf follows kubelet's own order: its file, then the drop-ins by name, then its flag. The policy may be
// unknown if a file cannot be read, as one in /var/lib/kubelet cannot from the agent's pod.
func memoryPolicyOf(root *hostpaths.Root, arguments []string) (policy string, known bool) {
	files := []string{flagValue(arguments, "--config")}
	if dir := flagValue(arguments, "--config-dir"); path.IsAbs(dir) {
		names, _ := root.List(path.Clean(dir)[1:])
		for _, name := range names {
			if path.Ext(name) == ".conf" {
				files = append(files, path.Join(dir, name))
			}
		}
	}
	allRead := len(arguments) > 0
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return file == "" }) {
		var settings struct {
			Policy string `json:"memoryManagerPolicy"`
		}
		data, err := root.ReadFile(strings.TrimPrefix(path.Clean(file), "/"))
		if path.IsAbs(file) && err == nil && yaml.Unmarshal(data, &settings) == nil {
			policy = cmp.Or(settings.Policy, policy)
		} else {
			allRead = false
		}
	}
	policy = cmp.Or(flagValue(arguments, "--memory-manager-policy"), policy)
	return policy, policy != "" || allRead
}

// pinsContainerMemory reports whether a Guaranteed pod's container is bound to some NUMA nodes' memory, which is what
// the Static policy does to each of them. Under cgroup v2 the file is otherwise empty.
func pinsContainerMemory(root *hostpaths.Root) bool {
	// There is a pattern for each of kubelet's cgroup drivers.
	for _, pattern := range []string{"kubepods.slice/kubepods-pod*.slice", "kubepods/pod*"} {
		files, _ := root.Glob("sys/fs/cgroup/" + pattern + "/*/cpuset.mems")
		for _, file := range files {
			if nodes, _ := root.Read(file); nodes != "" {
				return true
			}
		}
	}
	return false
}

// flagValue gives the last value of a flag, written as "--name=value" or as two arguments.
func flagValue(arguments []string, name string) (value string) {
	for i, argument := range arguments {
		if rest, found := strings.CutPrefix(argument, name+"="); found {
			value = rest
		} else if argument == name && i+1 < len(arguments) {
			value = arguments[i+1]
		}
	}
	return value
}
