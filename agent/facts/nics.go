package facts

import (
	"errors"
	"strconv"
	"strings"
	"syscall"
)

// readNICs visits physical interfaces only, and few of their attributes: several take the kernel's network lock or
// ask the firmware. Where a link leads tells a pod's interface or a virtual function without a visit.
func readNICs(host *reader, f *findings) {
	f.NICs = []NIC{}
	for _, e := range host.devices("sys/class/net") {
		hardware, ok := hardwareOf(host, e)
		if !ok || strings.Contains(hardware, ".sf.") {
			continue
		}
		fn := f.functionAbove(host, hardware)
		if fn.virtual || isSecondary(host, e.dir, fn) || !host.exists(e.dir) {
			continue
		}
		state := host.text(e.dir + "/operstate")
		nic := NIC{
			Name: e.name, Driver: host.linkName(e.dir + "/device/driver"),
			Address: fn.Address, Vendor: fn.Vendor, Device: fn.Device, NUMANode: fn.NUMANode, PCIeRoot: fn.PCIeRoot,
			VFs: fn.VFs, MaxVFs: fn.MaxVFs, RDMA: host.exists(e.dir + "/device/infiniband"),
			// A driver that does not track its carrier says "unknown" while the interface is up.
			Up:  state == "up" || state == "unknown",
			MTU: host.number(e.dir+"/mtu", 0),
		}
		if nic.Up {
			mbps, _ := strconv.ParseInt(offered(host, e.dir+"/speed"), 10, 32)
			nic.SpeedMbps = int(max(0, mbps))
		}
		f.NICs = append(f.NICs, nic)
	}
}

// isSecondary knows the interfaces that hang from a physical function without being a port of it: an InfiniBand
// partition, and the representor of a virtual function, whose port name is like "pf0vf3".
func isSecondary(host *reader, dir string, fn function) bool {
	if host.exists(dir + "/parent") {
		return true
	}
	return fn.VFs > 0 && strings.Contains(offered(host, dir+"/phys_port_name"), "pf")
}

// offered reads an attribute that every interface shows and that a driver may decline to fill.
func offered(host *reader, name string) string {
	text, err := host.root.Read(name)
	if !errors.Is(err, syscall.EINVAL) && !errors.Is(err, syscall.EOPNOTSUPP) {
		host.found(err)
	}
	return text
}
