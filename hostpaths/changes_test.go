package hostpaths

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

func TestWhichUeventsMatter(t *testing.T) {
	root := rootOf(t, map[string]string{"sys/devices/pci0000:00/0000:00:03.1/physfn/vendor": "0x8086"})
	for first, want := range map[string]bool{
		"add@/devices/pci0000:00/0000:00:1c.0/0000:01:00.0":         true,
		"offline@/devices/system/cpu/cpu3":                          true,
		"move@/devices/pci0000:00/0000:00:03.0/net/eth1":            true,
		"add@/devices/virtual/nvme-subsystem/nvme-subsys0/nvme0n1":  true,
		"add@/module/nvidia":                                        true,
		"remove@/devices/pci0000:00/0000:00:03.1/net/eth0v0":        false,
		"add@/devices/virtual/net/veth1a2b":                         false,
		"add@/devices/virtual/net/veth1a2b/queues/rx-0":             false,
		"change@/devices/virtual/block/loop3":                       false,
		"add@/kernel/slab/dentry/cgroup/dentry(1234:pod)":           false,
		"change@/devices/LNXSYSTM:00/PNP0C0A:00/power_supply/BAT0":  false,
		"add@/devices/pci0000:00/0000:00:03.0/net/eth0/queues/rx-1": false,
	} {
		if got := root.isHardwareEvent([]byte(first + "\x00ACTION=x\x00")); got != want {
			t.Errorf("%s: got %v", first, got)
		}
	}
}

func TestBurstsGiveOneSignalAndStormsDoNotStarve(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		events, changes := make(chan struct{}), make(chan struct{}, 100)
		go debounce(t.Context(), events, changes)
		send := func(n int) {
			for range n {
				events <- struct{}{}
				time.Sleep(quiet / 10)
			}
		}
		send(20)
		time.Sleep(time.Minute)
		if len(changes) != 1 {
			t.Errorf("a burst gave %d signals", len(changes))
		}
		send(int(5 * longestBurst / (quiet / 10)))
		if got := len(changes) - 1; got < 4 || got > 5 {
			t.Errorf("a storm five bursts long gave %d signals", got)
		}
	})
}

func TestALostSubscriptionIsRenewedAndWakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		subscriptions, wakes := 0, make(chan struct{}, 10)
		keepListening(t.Context(), "a test", func(ctx context.Context, _ func()) (func() error, error) {
			if subscriptions++; subscriptions == 1 {
				return func() error { return unix.ENOBUFS }, nil
			}
			return func() error { <-ctx.Done(); return ctx.Err() }, nil
		}, func() { wakes <- struct{}{} })
		time.Sleep(time.Hour)
		if len(wakes) != 1 {
			t.Errorf("%d wakes for the events that may have been missed", len(wakes))
		}
	})
}

func TestPodLinksWakeNobodyAndPhysicalLinksDo(t *testing.T) {
	// The thread is never unlocked, so it ends with the test, and the namespace with it.
	runtime.LockOSThread()
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		t.Skip("needs a network namespace of its own:", err)
	}
	// The loopback is the only link here that the kernel gives no kind, as it gives a NIC none.
	root := rootOf(t, map[string]string{"sys/class/net/lo/device/vendor": "0x8086"})
	woken := make(chan struct{}, 100)
	keepListening(t.Context(), "links", root.subscribeLinks, func() { woken <- struct{}{} })

	for i := range 5 {
		pod := &netlink.Veth{LinkAttrs: netlink.LinkAttrs{Name: fmt.Sprint("veth", i)}, PeerName: fmt.Sprint("peer", i)}
		if err := netlink.LinkAdd(pod); errors.Is(err, unix.EOPNOTSUPP) {
			t.Skip("this kernel has no veth")
		} else {
			check(t, errors.Join(err, netlink.LinkSetUp(pod), netlink.LinkDel(pod)))
		}
	}
	loopback, err := netlink.LinkByName("lo")
	check(t, err)
	check(t, errors.Join(netlink.LinkSetMTU(loopback, 1500), netlink.LinkSetAlias(loopback, "no fact of ours")))

	select {
	case <-woken:
	case <-time.After(time.Minute):
		t.Fatal("a change to the physical link woke nobody")
	}
	// Events come in order, so a wake for any pod link would be followed by that for the physical one.
	select {
	case <-woken:
		t.Error("a pod link, or a change that is no fact, woke the listener")
	case <-time.After(2 * quiet):
	}
}
