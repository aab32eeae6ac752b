package main

import (
	"runtime"
	"runtime/debug"
	"slices"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// restingGCPercent trades collections, of which an idle agent has few, for a smaller heap.
const restingGCPercent = 40

// postponeCollection lets the heap grow to 32 MiB before the first collection. Most commands end before that.
func postponeCollection() {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// shrink gives back what a busy spell needed and an idle agent does not.
//
// Most of its memory is the program's own code: starting up touches nearly every page
// of it, and waiting touches few. Unmapped, the rest is ordinary page cache,
// which the kernel can reclaim first and brings back on the next use.
func shrink() {
	// Passes run one at a time. With a single thread for Go code, a timer or a ping wakes one CPU and not several.
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(restingGCPercent)
	debug.FreeOSMemory()
	self, err := procfs.Self()
	if err != nil || !plainlyLinked() {
		return
	}
	mappings, _ := self.ProcMaps()
	for _, m := range mappings {
		if m.Inode != 0 && !m.Perms.Write {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.StartAddr, m.EndAddr-m.StartAddr, unix.MADV_DONTNEED)
		}
	}
}

// plainlyLinked reports whether the read-only pages are exactly those of the
// file. A dynamic loader writes relocations into some, and they would be lost.
func plainlyLinked() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-buildmode", Value: "exe"}) &&
		slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"})
}
