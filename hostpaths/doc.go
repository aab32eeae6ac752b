// Package hostpaths is the only way to a host. A [Root] is the running machine, a directory laid out like one, or a
// snapshot, and the code above it cannot tell which.
//
// Names are slash paths relative to the root, such as "sys/devices/system/cpu/online". No name and no link leads out of
// the root: an absolute link starts again at the root, as it would for a process running there. Reads are bounded, and
// writes to knobs never create a file. hostfit's own state folder is opened by package tuning/state.
//
// What a kernel tells through sockets and instructions rather than files comes from queries, such as [Root.Units].
// A live root asks the kernel, a snapshot repeats what was answered when it was taken, and any other root answers
// [ErrNotLive]. Where a plain directory must behave like a kernel, the root sees to that: see values.go, kernel.go and
// [Simulator].
//
// A [ReadSet] notes all reads and queries, so anything new that reads the host must go through the tree or [Ask].
//
// The package imports nothing else of hostfit.
package hostpaths
