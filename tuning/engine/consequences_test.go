package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"hostfit.dev/hostfit/tuning/knobs"
	"hostfit.dev/hostfit/tuning/spec"
	"hostfit.dev/hostfit/tuning/state"
)

func TestValueThatWouldStarveTheHostIsGuarded(t *testing.T) {
	b := newBench(t)
	b.put("/proc/meminfo", "MemTotal: 16777216 kB\nMemAvailable: 4194304 kB", "/proc/loadavg", "0.1 0.1 0.1 2/20000 99",
		"kernel.threads-max", "127000", "kernel.pid_max", "4194304", "fs.file-max", "1000000", "fs.file-nr", "90000 0 1000000",
		"net.ipv4.ip_local_port_range", "32768 60999", "net.ipv4.ip_local_reserved_ports", "", "net.netfilter.nf_conntrack_max", "262144")
	for _, c := range []struct{ key, harmful, ordinary string }{
		{"vm.min_free_kbytes", "67108864", "1048576"},
		{"vm.min_free_kbytes", "3145728", "20000"},
		{"kernel.threads-max", "20", "4000000"},
		{"kernel.pid_max", "301", "32768"},
		{"kernel.pid_max", "<=21000", ">=4194304"},
		{"fs.file-max", "100000", "9223372036854775807"},
		{"vm.max_map_count", "10", "2147483642"},
		{"net.ipv4.ip_local_port_range", "60000 60010", "1024 65535"},
		{"net.ipv4.ip_local_reserved_ports", "1024-65535", "30000-32767"},
		{"net.ipv4.tcp_rmem", "1 1 1", "4096 87380 2147483647"},
		{"net.netfilter.nf_conntrack_max", "10", "0"},
	} {
		setting := func(value string) string { return fmt.Sprintf("sysctl: {%s: %q}", c.key, value) }
		b.step(b.profile("p", setting(c.harmful))).is(Refused).says(fmt.Sprintf("add %q to allowUnsafe", c.key))
		b.expectWrites()
		b.cycle(setting(c.ordinary))
		if knob := b.cycle("allowUnsafe: [" + c.key + "]\n" + setting(c.harmful)).Knobs[0]; knob.Risk == "" {
			t.Errorf("%+v", knob)
		}
	}
	b.put(node0Pages, "0", node1Pages, "0")
	b.step(b.profile("p", `hugepages: [{size: 2Mi, perNUMANode: 50%}]`)).is(Refused).says("are not in use")
}

func TestValueInForceNeedsNoWaiver(t *testing.T) {
	b := newBench(t)
	b.put("vm.overcommit_memory", "0", "net.ipv4.ip_forward", "1", "kernel.modules_disabled", "1", node0Pages, "4000")
	const source = `{sysctl: {vm.overcommit_memory: 1, net.ipv4.ip_forward: 1, kernel.modules_disabled: 1, vm.swappiness: 1},
  hugepages: [{size: 2Mi, total: 4000, numaNodes: 0}]}`
	p := b.profile("p", source)
	b.step(p).is(Verified)
	b.put("net.ipv4.ip_forward", "0")
	b.enforce(p).is(Verified)
	b.expect("net.ipv4.ip_forward", "1", "vm.overcommit_memory", "1")

	b.put("kernel.random.boot_id", "second", "kernel.modules_disabled", "0", "vm.swappiness", "60")
	b.enforce(p).is(Pending).says("allowUnsafe").has("kernel.modules_disabled", Refused)
	b.expectWrites("vm.swappiness=1")
}

func TestIPv6IsNotDisabledUnderAGlobalAddress(t *testing.T) {
	b := newBench(t)
	key := func(link string) string { return "net.ipv6.conf." + link + ".disable_ipv6" }
	b.put(key("all"), "0", key("lo"), "0", key("eth0"), "0", key("eth1"), "0",
		"/proc/net/if_inet6", "00000000000000000000000000000001 01 80 10 80 lo\nfe800000000000000000000000000001 03 40 20 80 eth1")
	b.cycle("sysctl: {"+key("all")+": 1}", key("lo"), "1")
	b.put("/proc/net/if_inet6", "20010db8000000000000000000000001 02 40 00 80 eth0")
	for _, link := range []string{"all", "eth0", "*"} {
		b.step(b.profile("p", fmt.Sprintf("sysctl: {%q: 1}", key(link)))).is(Refused).says("global IPv6 addresses and routes of eth0")
	}
	b.cycle("sysctl: {"+key("eth1")+": 1}", key("eth1"), "1")
	b.cycle("{allowUnsafe: [net/ipv6/conf/all/disable_ipv6], sysctl: {"+key("all")+": 1}}", key("eth0"), "1")
}

func TestKeyForAllLinksMeansEachLink(t *testing.T) {
	b := newBench(t)
	key := func(link string) string { return "net.ipv6.conf." + link + ".disable_ipv6" }
	b.put(key("all"), "0", key("lo"), "1", key("eth0"), "1", key("cali0123456789a"), "1")
	all := b.profile("all", "{priority: 1, sysctl: {"+key("all")+": 0}}")
	b.plan(all).is(Differs)
	b.step(all, b.profile("exception", "sysctl: {"+key("eth0")+": 1}")).is(Verified, Verified)
	b.expectWrites(key("lo") + "=0")
}

func TestHugepagesUnderTheStaticMemoryManager(t *testing.T) {
	b := newBench(t)
	b.put(node0Pages, "0")
	pages := func(count int) string { return fmt.Sprintf("hugepages: [{size: 2Mi, total: %d, numaNodes: 0}]", count) }
	b.host.MemoryManagerPolicy = "Static"
	b.step(b.profile("p", pages(16))).is(Refused).says("Static memory manager", `"hugepages"`)

	b.host.MemoryManagerPolicy = ""
	b.put("/var/lib/kubelet/memory_manager_state", `{"policyName":"Static","machineState":{"0":{"memoryMap":{"hugepages-2Mi":{"total":33554432}}}}}`)
	b.cycle(pages(16), node0Pages, "16")
	b.step(b.profile("p", pages(17))).is(Refused).says("memory_manager_state")
	b.cycle("allowUnsafe: [hugepages]\n"+pages(17), node0Pages, "17")
}

func TestThePolicyOfARunningKubeletGuardsHugepages(t *testing.T) {
	const file, static, none = "/etc/kubernetes/kubelet.conf", "memoryManagerPolicy: Static", "memoryManagerPolicy: None"
	const kubeadm, guaranteed = "--config=/var/lib/kubelet/config.yaml", "/sys/fs/cgroup/kubepods.slice/kubepods-pod1.slice/cri-containerd-2.scope/cpuset.mems"
	for name, test := range map[string]struct {
		arguments, uid string
		files          []string
		want           State
	}{
		"a flag":               {arguments: "--memory-manager-policy Static", want: Refused},
		"its file":             {arguments: "--config=" + file, files: []string{file, static}, want: Refused},
		"a drop-in":            {arguments: "--config=" + file + " --config-dir /etc/k.d", files: []string{file, none, "/etc/k.d/a.conf", `{"memoryManagerPolicy": "Static"}`, "/etc/k.d/b.conf", "maxPods: 9", "/etc/k.d/c.bak", none}, want: Refused},
		"a flag over its file": {arguments: "--memory-manager-policy=None --config=" + file, files: []string{file, static}, want: Verified},
		"the default":          {arguments: "--config=" + file, files: []string{file, "maxPods: 9"}, want: Verified},
		"a file out of reach":  {arguments: kubeadm, files: []string{guaranteed, ""}, want: Verified},
		"a pinned container":   {arguments: kubeadm, files: []string{guaranteed, "0"}, want: Refused},
		"no kubelet process":   {uid: "1000", files: []string{"/sys/fs/cgroup/kubepods/pod1/2/cpuset.mems", "1"}, want: Refused},
		"pinned by a plugin":   {arguments: "--config=" + file, files: []string{file, "maxPods: 9", guaranteed, "0"}, want: Verified},
		"a second kubelet":     {files: []string{"/proc/900/comm", "kubelet", "/proc/900/status", "Name:\tkubelet\nUid:\t0\t0", "/proc/900/cmdline", "kubelet\x00--memory-manager-policy=Static"}, want: Refused},
		"a user's process":     {arguments: "--memory-manager-policy=Static", uid: "1000", want: Verified},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.put(node0Pages, "0", "/proc/812/comm", "kubelet", "/proc/812/status", "Name:\tkubelet\nUid:\t"+cmp.Or(test.uid, "0")+"\t0\t0\t0",
				"/proc/812/cmdline", strings.ReplaceAll("/usr/bin/kubelet "+test.arguments+" ", " ", "\x00"))
			b.put(append(test.files, "/etc/kubernetes/pki/ca.crt", "")...)
			b.step(b.profile("p", "hugepages: [{size: 2Mi, total: 16, numaNodes: 0}]")).is(test.want).says("memory_manager_state")
		})
	}
}

func TestSecretsAreNeverShown(t *testing.T) {
	b := newBench(t)
	const key, ours, theirs = "net.ipv4.tcp_fastopen_key", "aaaaaaa1-aaaaaaa2-aaaaaaa3-aaaaaaa4", "bbbbbbb1-bbbbbbb2-bbbbbbb3-bbbbbbb4"
	b.put(key, theirs, "/etc/sysctl.d/key.conf", key+" = "+theirs)
	p := b.profile("p", "sysctl: {"+key+": "+ours+"}")
	shown := b.plan(p).String()
	b.quirk = rejecting(key, nil)
	shown += b.step(p).is(Failed).String()
	b.quirk = nil
	shown += b.step(p).is(Verified).String() + b.enforce().String()
	if strings.Contains(shown, "aaaaaaa") || strings.Contains(shown, "bbbbbbb") {
		t.Errorf("a key is shown in:\n%s", shown)
	}
	b.expect(key, theirs)
}

func TestStateIsRootsAloneOnAnUpgradedHost(t *testing.T) {
	b := newBench(t)
	b.step(b.profile("p", `sysctl: {vm.swappiness: 1}`))
	folder := b.path("/" + state.DefaultDir)
	for _, when := range []string{"new", "upgraded"} {
		for name, want := range map[string]os.FileMode{folder: 0o700, b.path(journalPath): 0o600} {
			if info, err := os.Stat(name); err != nil || info.Mode().Perm() != want {
				t.Errorf("%s: %s is %v, %v", when, name, info.Mode(), err)
			}
			must(t, os.Chmod(name, 0o755))
		}
		b.restart()
	}
}

func TestCheckNeedsNoHost(t *testing.T) {
	b := newBench(t)
	for source, want := range map[string]string{
		`sysctl: {kernel.modprobe: "${x}"}`:                                  "spec.sysctl[kernel.modprobe]: kernel.modprobe is never allowed",
		`parts: [{when: x, units: {kubelet: stopped}}]`:                      "spec.parts[0].units[kubelet]: unit/kubelet.service is never allowed",
		`sysctl: {vm.swappiness: ten}`:                                       "takes whole numbers",
		`sysctl: {kernel.threads-max: 20}`:                                   "is guarded",
		`nics: [{mtu: 9000}]`:                                                "spec.nics[0].mtu",
		`{allowUnsafe: [nics.mtu], nics: [{mtu: 9000}]}`:                     "",
		`{sysctl: {kernel.panic: 1}, parts: [{sysctl: {kernel.panic: 10}}]}`: "",
		`sysctl: {vm.overcommit_memory: 1, net.ipv4.ip_forward: 1, net.core.default_qdisc: fq, net.ipv4.ip_local_reserved_ports: "1,2"}`: "",
	} {
		err := knobs.Check(b.profile("p", source))
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) || errors.Is(err, knobs.ErrGuarded) != strings.Contains(fmt.Sprint(err), "allowUnsafe") {
			t.Errorf("%s gave: %v", source, err)
		}
	}
	for _, builtin := range spec.Builtins() {
		p, err := spec.Resolve(builtin.Name, nil)
		must(t, errors.Join(err, knobs.Check(p)))
	}
}

func TestBootLineKeepsItsOrder(t *testing.T) {
	b := newBench(t)
	const line = "hugepagesz=2M hugepages=512 hugepagesz=1G hugepages=4"
	p := b.profile("p", "kernelArguments: ["+strings.ReplaceAll(line, " ", ", ")+"]")
	b.put("/proc/cmdline", "ro hugepagesz=2M hugepages=4 hugepagesz=1G hugepages=512")
	if plan := b.step(p).is(Pending); plan.BootLine != line || plan.Boot()[0].Arguments.String() != line {
		t.Errorf("the line to add is %q", plan.BootLine)
	}
	b.put("/proc/cmdline", "ro "+line)
	b.step(p, b.profile("weak", "{priority: -1, kernelArguments: [hugepagesz=1G hugepages=8]}")).is(Verified, Verified)
}
