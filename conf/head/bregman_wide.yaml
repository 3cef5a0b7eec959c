# The plain head with as many parameters as role_bregman, on 384 features.
defaults: [bregman, _self_]
hidden: 159
