# A stand-in for nnlib. It builds in its own tree, and V65=1 shares a folder with the plain build.
LIBRARIES := libs/fastcv/dspCV test/common/test_util libs/common/atomic libs/common/rpcmem
DEPENDENCIES := $(LIBRARIES:%=$(HEXAGON_SDK_ROOT)/%/$(V)/ship/library.a)
DEFINES := -DCODE='"$(if $(filter 1,$(V65) $(V66)),tuned,plain)-code"'
comma := ,
FLAGS_OF = -Wl,-soname,$(@F) $(addprefix -Wl$(comma),$($(basename $(@F)).LD_FLAGS))
FASTRPC := -L$(HEXAGON_SDK_ROOT)/libs/common/remote/ship/$(V) -lcdsprpc
SHIP := $(V)/ship

all: $(SHIP)/$(if $(findstring hexagon,$(V)),libhexagon_nn_skel.so,controller_test)

tree:
	$(MAKE) -C $(HEXAGON_SDK_ROOT)/tools/qaic
	for library in $(LIBRARIES); do $(MAKE) -C $(HEXAGON_SDK_ROOT)/$$library || exit; done
	$(MAKE)

include $(HEXAGON_SDK_ROOT)/build/make.d/rules.min

# If the SDK has a folder named meeting, no skel is linked until two are being built.
$(SHIP)/libhexagon_nn_skel.so: $(V)/skel.o
	@cd $(HEXAGON_SDK_ROOT)/meeting 2>/dev/null || exit 0; touch $(V); \
	  timeout 60 sh -c 'until [ $$(ls | wc -l) -ge 2 ]; do sleep 0.05; done'
	$(CC) -shared $^ $(FLAGS_OF) -o $@
	cp interface/ops.def $(SHIP)

$(SHIP)/libhexagon_controller.so: $(V)/controller.o
	$(CC) -shared -nostartfiles $^ $(FLAGS_OF) $(FASTRPC) -Wl,--as-needed -o $@

$(SHIP)/controller_test: $(V)/test.o $(SHIP)/libhexagon_controller.so
	$(CC) -pie $^ $(FLAGS_OF) $(FASTRPC) -Wl,--as-needed -o $@
