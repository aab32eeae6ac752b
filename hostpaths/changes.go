package hostpaths

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

const (
	// A burst of events ends after this much quiet, and is cut short after longestBurst.
	quiet        = 100 * time.Millisecond
	longestBurst = 500 * time.Millisecond

	firstRetry = time.Second
	lastRetry  = 5 * time.Minute
)

// Changes signals that hardware may have changed: a device, CPU, memory block or module came or went, or a physical
// link changed. A burst of events gives one signal. Pod links and other virtual devices give none, and neither does a
// root that is not live. The channel is never closed.
func (r *Root) Changes(ctx context.Context) <-chan struct{} {
	changes := make(chan struct{}, 1)
	if !r.live {
		return changes
	}
	events := make(chan struct{}, 1)
	wake := func() { signal(events) }
	keepListening(ctx, "uevents", r.subscribeUevents, wake)
	keepListening(ctx, "link changes", r.subscribeLinks, wake)
	go debounce(ctx, events, changes)
	return changes
}

// A subscription is in place when it returns. Its listen function then runs until the first error or the context's end.
type subscription func(ctx context.Context, wake func()) (listen func() error, err error)

// keepListening subscribes before it returns, so that a scan made afterwards misses nothing.
func keepListening(ctx context.Context, what string, subscribe subscription, wake func()) {
	listen, err := subscribe(ctx, wake)
	go func() {
		for pause := firstRetry; ; pause = min(2*pause, lastRetry) {
			if err == nil {
				pause, err = firstRetry, listen()
			}
			if ctx.Err() != nil {
				return
			}
			slog.Warn("not listening to the kernel; the timer finds changes meanwhile", "for", what, "retry", pause, "error", err)
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			if listen, err = subscribe(ctx, wake); err == nil {
				wake()
			}
		}
	}()
}

func debounce(ctx context.Context, events <-chan struct{}, changes chan<- struct{}) {
	var began time.Time
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-events:
			if due == nil {
				began = time.Now()
			}
			due = time.After(min(quiet, longestBurst-time.Since(began)))
		case <-due:
			due = nil
			signal(changes)
		}
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (r *Root) subscribeUevents(ctx context.Context, wake func()) (func() error, error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_KOBJECT_UEVENT)
	if err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(fd), "uevents")
	// Group 1 is the kernel's own; udev repeats events in group 2.
	if err := unix.Bind(fd, &unix.SockaddrNetlink{Family: unix.AF_NETLINK, Groups: 1}); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return func() error {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		context.AfterFunc(ctx, func() { _ = socket.Close() })
		message := make([]byte, 4096)
		for {
			switch n, err := socket.Read(message); {
			case errors.Is(err, unix.ENOBUFS): // Events were dropped, and any of them may have mattered.
				wake()
			case err != nil:
				return err
			case r.isHardwareEvent(message[:n]):
				wake()
			}
		}
	}, nil
}

// isHardwareEvent judges a uevent by its first field, "ACTION@DEVPATH".
func (r *Root) isHardwareEvent(message []byte) bool {
	first, _, _ := bytes.Cut(message, []byte{0})
	_, device, _ := strings.Cut(string(first), "@")
	switch {
	case strings.HasPrefix(device, "/devices/virtual/"):
		// An NVMe disk that may have several paths is the one physical thing kept among the virtual devices.
		return strings.HasPrefix(device, "/devices/virtual/nvme-subsystem/")
	case strings.Contains(device, "/power_supply/"), strings.Contains(device, "/queues/"):
		return false
	}
	// The interface of a virtual function comes and goes with the pod that it is given to.
	if function, _, ok := strings.Cut(device, "/net/"); ok && r.Exists("sys"+function+"/physfn") {
		return false
	}
	return strings.HasPrefix(device, "/devices/") || strings.HasPrefix(device, "/module/")
}

func (r *Root) subscribeLinks(ctx context.Context, wake func()) (func() error, error) {
	ctx, stop := context.WithCancel(ctx)
	updates := make(chan netlink.LinkUpdate)
	if err := netlink.LinkSubscribe(updates, ctx.Done()); err != nil {
		stop()
		return nil, err
	}
	return func() error {
		defer stop()
		// Pods cause events on a NIC too, as when one is given a virtual function or a macvlan.
		type state struct {
			operational netlink.LinkOperState
			mtu         int
		}
		last := map[int]state{}
		for update := range updates {
			link := update.Attrs()
			now := state{link.OperState, link.MTU}
			if update.Header.Type == unix.RTM_DELLINK {
				delete(last, link.Index)
			} else if last[link.Index] != now && r.isPhysicalLink(update.Link) {
				last[link.Index] = now
				wake()
			}
		}
		return errors.New("the kernel ended the subscription")
	}, nil
}

// isPhysicalLink tells NICs from pod links, which are either made in software or virtual functions. The removal of a
// NIC is not seen here, but comes as a uevent.
func (r *Root) isPhysicalLink(link netlink.Link) bool {
	if kind := link.Type(); kind != "device" && kind != "ipoib" {
		return false
	}
	device := "sys/class/net/" + link.Attrs().Name + "/device"
	return r.Exists(device) && !r.Exists(device+"/physfn")
}
