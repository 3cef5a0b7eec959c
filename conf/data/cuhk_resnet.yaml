_target_: pairlab.data.readers.cuhk.read
features: timm/resnet18.a1_in1k
