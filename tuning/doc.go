// Package tuning makes a host match a set of profiles, proves it by reading the kernel back, and can undo it.
//
// A [Spec] is what a user writes. [Resolve] validates it and flattens its includes into a [Profile]. Each kind of knob
// has a file, knob_*.go, that only turns settings into wanted values. One [Engine] merges those, judges them against
// the guards, journals the originals in a [Store], writes and reads back; a dry run, a step, drift repair and a revert
// are the same pass with different wanted values.
//
// The package may import hostpaths and its own subpackages. It knows nothing of client-go or the agent: facts and CEL
// reach it through [Host].
package tuning
