// Package hostpaths is the only way to a host. A [Root] is the running machine, a directory laid out like one, or a
// snapshot, and the code above it cannot tell which.
//
// Names are slash paths relative to the root, such as "sys/devices/system/cpu/online". No name and no link leads out of
// the root: an absolute link starts again at the root, as it would for a process running there. Reads are bounded, and
// writes never create a file.
//
// What a kernel tells through sockets and instructions rather than files goes through doors, such as [Root.Units]. A
// door is open only on a live root. A snapshot repeats what was answered when it was taken, and any other root answers
// [ErrNotLive].
//
// The package imports nothing else of hostfit.
package hostpaths
