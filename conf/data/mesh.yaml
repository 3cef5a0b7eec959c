_target_: pairlab.data.readers.mesh.read
